"""Paths and small builders that many tests share."""

from pathlib import Path

from oonp import Graph
from oonp.evaluation.comparison import Comparison
from oonp.inference.decoder import BatchDecoder
from oonp.ontology.values import normalize_value
from oonp.text.document import Preprocessor
from oonp.transitions.config import DecodingConfig
from oonp.transitions.oracle import Oracle, OraclePolicy

ROOT = Path(__file__).parent.parent
POLICE_ONTOLOGY = ROOT / "ontologies" / "police_report.yaml"
SAMPLE = ROOT / "corpora" / "police_report_sample.jsonl"


def find_offsets(text, quote, occurrence=0):
    """Return the `start` and `end` of `quote` in `text`. `occurrence` counts from 0."""
    start = -1
    for _ in range(occurrence + 1):
        start = text.index(quote, start + 1)
    return {"start": start, "end": start + len(quote)}


def make_graph(text, objects, links=(), graph_id="doc"):
    """Return a graph of `text`.

    `objects` maps an id to (class, mentions, properties). A quote is a string or (string, occurrence); a
    property is a category, {"quote": quote}, or a list of those. A link is "source type target" or its JSON.
    """

    def build_span(quote, key):
        quote = (quote,) if isinstance(quote, str) else quote
        return {key: quote[0], **find_offsets(text, *quote)}

    def build_fact(value):
        if isinstance(value, list):
            return [*map(build_fact, value)]
        return build_span(value["quote"], "value") if isinstance(value, dict) else {"value": value}

    records = [
        {
            "id": object_id,
            "class": cls,
            "mentions": [build_span(quote, "text") for quote in mentions],
            "properties": {name: build_fact(value) for name, value in properties.items()},
        }
        for object_id, (cls, mentions, properties) in objects.items()
    ]
    keys = ("source", "type", "target")
    links = [dict(zip(keys, link.split(), strict=True)) if isinstance(link, str) else link for link in links]
    return Graph.from_dict({"id": graph_id, "text": text, "objects": records, "links": links})


def follow_oracle(graphs, ontology):
    """Return the object memory that the oracle's actions build for each of `graphs`."""
    config = DecodingConfig()
    documents = list(map(Preprocessor(ontology, config.max_sentence_tokens), graphs))
    oracles = [Oracle(graph, document, ontology) for graph, document in zip(graphs, documents, strict=True)]
    return BatchDecoder(ontology, config).decode(documents, OraclePolicy(oracles))


def has_same_facts(gold, predicted):
    """Return whether two graphs have the same facts, and assign each mention to the same object."""
    comparison = Comparison(gold, predicted)
    facts_match = comparison.gold.keys() == comparison.predicted.keys()
    return facts_match and comparison.correct_assignment_count == len(comparison.gold_mentions)


def summarize_facts(graph):
    """Return the objects and links of `graph` without offsets or confidence, to compare two forms of one text."""

    def fold_value(value):
        return "".join(character for character in str(value).casefold() if character.isalnum())

    objects = [
        (
            obj.id,
            [fold_value(mention.text) for mention in obj.mentions],
            [(name, fold_value(fact.value)) for name, fact in obj.list_facts()],
        )
        for obj in graph.objects
    ]
    return objects, sorted((link.source, link.type, link.target) for link in graph.links)


def normalize_marked_span(type_name, marked_text, **options):
    """Normalize the span that square brackets mark in `marked_text`."""
    offsets = marked_text.index("["), marked_text.index("]") - 1
    return normalize_value(type_name, marked_text.replace("[", "").replace("]", ""), offsets=offsets, **options)
