"""MUC-4 as prepared by Du, Rush and Cardie: templates as graphs, and template F1 (CEAF-REE)."""

import json
import re
import string
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from common import read_records, run_cli, write_splits

from oonp import Graph
from oonp.graph import Fact, Link, Mention, Object

ROLES = {"PerpInd": "Individual", "PerpOrg": "Organisation", "Target": "Site", "Victim": "Casualty", "Weapon": "Arm"}
"""Each role, and the class of an entity that first appears in it."""
type Template = dict[str, Any]


def list_strings(entity: list[Any]) -> list[str]:
    """Return the mention strings of `entity`. The corpus pairs each with an offset, and predictions do not."""
    return [mention if isinstance(mention, str) else mention[0] for mention in entity]


def to_graph(record: dict[str, Any]) -> Graph:
    """Return `record` as a graph. Entities that share a string are one object, mentioned at every occurrence."""
    text, names, classes = record["doctext"], nx.Graph(), {}
    for template in record["templates"]:
        for cls, entity in ((ROLES[role], entity) for role in ROLES for entity in template[role]):
            nx.add_path(names, list_strings(entity))
            classes |= {name: cls for name in list_strings(entity) if name not in classes}
    groups = list(nx.connected_components(names))
    objects = [
        Object(id=f"N{index}", cls=next(cls for name, cls in classes.items() if name in group))
        for index, group in enumerate(groups)
    ]
    objects_by_name = {name: obj for obj, group in zip(objects, groups, strict=True) for name in group}
    # Where the strings of one object nest, the longest is the mention.
    for name in sorted(objects_by_name, key=lambda name: (-len(name), name)):
        mentions = objects_by_name[name].mentions
        for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text):
            start, end = match.span()
            if not any(start < other.end and other.start < end for other in mentions):
                mentions.append(Mention(text=name, start=start, end=end))
    objects, links = [obj for obj in objects if obj.mentions], []
    for index, template in enumerate(record["templates"]):
        incident_type = Fact(value=template["incident_type"].split(" / ")[0])
        objects.append(Object(id=f"I{index}", cls="Incident", properties={"type": incident_type}))
        for role in ROLES:
            targets = (objects_by_name[list_strings(entity)[0]] for entity in template[role])
            ids = dict.fromkeys(target.id for target in targets if target.mentions)
            links += [Link(source=f"I{index}", type=role, target=target) for target in ids]
    return Graph(id=record["docid"], text=text, objects=objects, links=links)


def to_templates(graph: Graph) -> Iterator[Template]:
    """Yield a template for each incident of `graph`. An entity is represented by its first mention."""
    first_mentions = {obj.id: obj.mentions[0].text for obj in graph.objects if obj.mentions}
    for obj in graph.objects:
        if obj.cls == "Incident":
            links = [link for link in graph.links if link.source == obj.id]
            roles = {role: [[first_mentions[link.target]] for link in links if link.type == role] for role in ROLES}
            yield {"incident_type": obj.get_facts("type")[0].value, **roles}


def normalize_text(text: str) -> str:
    """Return `text` in lower case, without punctuation or articles."""
    unpunctuated = text.lower().translate(str.maketrans("", "", string.punctuation))
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", unpunctuated).split())


def normalize_template(template: Template) -> Template:
    """Return `template` with each entity as a list of normalized strings."""
    roles = {role: [[*map(normalize_text, list_strings(entity))] for entity in template[role]] for role in ROLES}
    return {"incident_type": template["incident_type"], **roles}


def count_matches(predicted: Template, gold: Template) -> tuple[int, int]:
    """Return the numbers of matched items in `predicted` and in `gold`: the numerators of precision and recall."""
    if predicted["incident_type"] not in gold["incident_type"]:
        return 0, 0
    predicted_count = gold_count = 1
    for role in ROLES:
        predicted_count += sum(any(set(entity) <= set(other) for other in gold[role]) for entity in predicted[role])
        gold_count += sum(any(set(entity) <= set(other) for entity in predicted[role]) for other in gold[role])
    return predicted_count, gold_count


def count_best_matches(predicted: list[Template], gold: list[Template]) -> tuple[int, int]:
    """Return the summed `count_matches` of the one-to-one alignment with the highest F1."""
    if not predicted or not gold:
        return 0, 0
    # For each set of aligned gold templates, the totals that are reachable with it.
    reachable: dict[frozenset[int], set[tuple[int, int]]] = {frozenset(): {(0, 0)}}
    for template in predicted:
        matches = {index: counts for index, other in enumerate(gold) if any(counts := count_matches(template, other))}
        for aligned, totals in [(aligned, tuple(totals)) for aligned, totals in reachable.items()]:
            for index in matches.keys() - aligned:
                new_totals = {(total[0] + matches[index][0], total[1] + matches[index][1]) for total in totals}
                reachable.setdefault(aligned | {index}, set()).update(new_totals)
    candidates = sorted(set().union(*reachable.values()))
    return max(
        candidates, key=lambda total: compute_f1(total[0] / count_items(predicted), total[1] / count_items(gold))
    )


def count_items(templates: list[Template]) -> int:
    """Return the number of incident types and entities in `templates`."""
    return sum(1 + sum(len(template[role]) for role in ROLES) for template in templates)


def compute_f1(precision: float, recall: float) -> float:
    """Return the harmonic mean of `precision` and `recall`."""
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def convert_corpus(corpus: Path, output_directory: Path) -> None:
    """Write NAME.jsonl for each NAME.jsonl.gz of the corpus."""
    for path in sorted(corpus.glob("*.jsonl.gz")):
        write_splits(output_directory, **{path.name.split(".")[0]: map(to_graph, read_records(path))})


def score_predictions(gold: Path, predicted: Path) -> None:
    """Print the template F1 of `predicted`, which holds graphs or templates. `gold` is a file of the corpus."""
    predictions = {
        record.get("docid") or record["id"]: record["templates"]
        if "templates" in record
        else to_templates(Graph.from_dict(record))
        for record in read_records(predicted)
    }
    totals = np.zeros(4)
    for record in read_records(gold):
        templates = [normalize_template(template) for template in record["templates"]]
        expected = [template for index, template in enumerate(templates) if template not in templates[:index]]
        actual = [normalize_template(template) for template in predictions.get(record["docid"], [])]
        totals += [*count_best_matches(actual, expected), count_items(actual), count_items(expected)]
    precision, recall = totals[:2] / totals[2:].clip(1)
    print(json.dumps({"precision": precision, "recall": recall, "f1": compute_f1(precision, recall)}))


if __name__ == "__main__":
    run_cli(convert=convert_corpus, score=score_predictions)
