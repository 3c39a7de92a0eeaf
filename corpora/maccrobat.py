"""MACCROBAT2020: clinical case reports, labelled in brat."""

from collections.abc import Iterator
from pathlib import Path

from common import run_cli, write_splits

from oonp import Graph, load_ontology
from oonp.io.annotation import brat
from oonp.io.annotation.to_graph import convert_to_graph

ONTOLOGY = Path(__file__).parent.parent / "ontologies" / "maccrobat.yaml"
SAME_AS, ANAPHOR = "IDENTICAL", "Coreference"


def iter_graphs(directory: Path) -> Iterator[Graph]:
    """Yield the graph of each brat document in `directory`."""
    ontology = load_ontology(ONTOLOGY)
    for path in brat.find_documents(directory):
        markup = brat.read_document(path, directory)
        markup.relations = [relation for relation in markup.relations if relation.type != "OVERLAP"]
        regions = {region.id: region for region in markup.regions}
        for region in markup.regions:
            region.fragments = [trim_span(markup.text, *fragment) for fragment in region.fragments]
        # An anaphor takes its antecedent's class, which may itself be inherited from another antecedent.
        coreferent = [(regions[first], regions[second]) for name, first, second in markup.relations if name == SAME_AS]
        while pairs := [pair for pair in coreferent if [region.label for region in pair].count(ANAPHOR) == 1]:
            anaphor, antecedent = sorted(pairs[0], key=lambda region: region.label != ANAPHOR)
            anaphor.label = antecedent.label
        graph = convert_to_graph(markup, ontology, SAME_AS)
        # Merging mentions can create self-links, and conflicting attributes, of which the first is kept.
        graph.links = [link for link in graph.links if link.source != link.target]
        for obj in graph.objects:
            obj.properties = {name: obj.get_facts(name)[0] for name in obj.properties}
        yield graph


def trim_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the offsets of `text[start:end]` without its leading and trailing whitespace."""
    substring = text[start:end]
    return end - len(substring.lstrip()), start + len(substring.rstrip())


def convert_corpus(corpus: Path, output_directory: Path) -> None:
    """Write NAME.jsonl for each subdirectory NAME of the corpus."""
    splits = {path.name: iter_graphs(path) for path in sorted(corpus.iterdir()) if path.is_dir()}
    write_splits(output_directory, **splits)


if __name__ == "__main__":
    run_cli(convert=convert_corpus)
