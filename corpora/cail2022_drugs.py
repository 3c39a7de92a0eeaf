"""The information extraction track of CAIL2022: drug judgments with entities and relations."""

import json
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from common import read_records, run_cli, write_splits

from oonp import Graph, read_graphs
from oonp.evaluation import Counts
from oonp.graph import Link, Mention, Object

type Relation = tuple[str, str, str, int | None, int | None]
"""The source's name, the link type, the target's name, and the offsets of the span that covers both mentions."""


def iter_relations(record: dict[str, Any]) -> Iterator[Relation]:
    """Yield the relations of `record` whose label is not NA."""
    for relation in record["relationMentions"]:
        if relation["label"] != "NA":
            mentions = [(relation["e1start"], relation["em1Text"]), (relation["e21start"], relation["em2Text"])]
            start, end = min(offset for offset, _ in mentions), max(offset + len(name) for offset, name in mentions)
            yield relation["em1Text"], relation["label"], relation["em2Text"], start, end


def to_graph(index: int, record: dict[str, Any]) -> Graph:
    """Return `record` as the graph with id `index`. Equal names are one object; a repeated relation keeps its first."""
    objects: dict[str, Object] = {}
    for entity in sorted(record["entityMentions"], key=itemgetter("start")):
        key = f"{entity['label']}:{entity['text'].casefold()}"
        mention = Mention(text=entity["text"], start=entity["start"], end=entity["end"])
        objects.setdefault(key, Object(id=key, cls=entity["label"])).mentions.append(mention)
    object_ids = {(mention.start, mention.text): key for key, obj in objects.items() for mention in obj.mentions}
    links: dict[tuple[str, str, str], Link] = {}
    relations = (relation for relation in record["relationMentions"] if relation["label"] != "NA")
    for relation, (source_name, link_type, target_name, start, end) in zip(
        relations, iter_relations(record), strict=True
    ):
        source, target = object_ids[relation["e1start"], source_name], object_ids[relation["e21start"], target_name]
        if source != target:
            link = Link(source=source, type=link_type, target=target, start=start, end=end)
            links.setdefault((source, link_type, target), link)
    return Graph(id=str(index), text=record["sentText"], objects=list(objects.values()), links=list(links.values()))


def convert_corpus(corpus: Path, output_directory: Path) -> None:
    """Write NAME.jsonl for each NAME.jsonl.gz of the corpus."""
    for path in sorted(corpus.glob("*.jsonl.gz")):
        graphs = (to_graph(index, record) for index, record in enumerate(read_records(path)))
        write_splits(output_directory, **{path.name.split(".")[0]: graphs})


def score_predictions(gold: Path, predicted: Path) -> None:
    """Print the F1 over (name, link, name), and over those with exact spans. `gold` is a file of the corpus."""
    graphs = {graph.id: graph for graph in read_graphs(predicted)}
    totals = {"names": Counts(), "exact_spans": Counts()}
    for index, record in enumerate(read_records(gold)):
        graph = graphs[str(index)]
        names = {obj.id: obj.name for obj in graph.objects}
        relations = [(names[link.source], link.type, names[link.target], link.start, link.end) for link in graph.links]
        for metric, field_count in (("names", 3), ("exact_spans", 5)):
            expected = {relation[:field_count] for relation in iter_relations(record)}
            actual = {relation[:field_count] for relation in relations}
            totals[metric] += Counts(len(expected), len(actual), len(expected & actual))
    print(json.dumps({f"{metric}_f1": counts.f1 for metric, counts in totals.items()}))


if __name__ == "__main__":
    run_cli(convert=convert_corpus, score=score_predictions)
