"""The output file of a labelling job."""

from collections.abc import Iterable
from pathlib import Path

from oonp.errors import OonpError
from oonp.graph import Document, Graph
from oonp.graph.validation import find_violations
from oonp.io.graphs import read_graphs, write_graphs
from oonp.ontology import Ontology


class LabelOutput:
    """Collects the graphs to write to `path`. The job's reply cache is at `cache_path`."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise OonpError(f"{path}: not a regular file; name a file, such as labels.jsonl")
        self._path = path
        self._graphs: dict[str, Graph] = {}
        self.cache_path = Path(f"{path}.replies.sqlite")

    def list_own_files(self) -> list[Path]:
        """Return the files of an earlier run, which are not inputs even if they are in an input directory."""
        return [self._path, self.cache_path] if self.cache_path.exists() else []

    def load_graphs(self, ontology: Ontology) -> None:
        """Keep the graphs in the existing file. Raises `OonpError` if one violates `ontology` or repeats an id."""
        for graph in read_graphs(self._path) if self._path.exists() and self._path.stat().st_size else ():
            violations = ["the id is not unique"] if graph.id in self._graphs else find_violations(graph, ontology)
            if violations:
                raise OonpError(f"{self._path}: {graph.id}: {violations[0]}; fix it, or use --overwrite, not --resume")
            self.add_graph(graph)

    def contains(self, document: Document) -> bool:
        """Return whether a graph has the id and the text of `document`."""
        return document.id in self._graphs and self._graphs[document.id].text == document.text

    def add_graph(self, graph: Graph) -> None:
        """Add `graph`, replacing any graph with its id."""
        self._graphs[graph.id] = graph

    def write_graphs(self, input_ids: Iterable[str]) -> None:
        """Replace the file atomically: first the graphs of `input_ids`, in that order, then any others."""
        ordered_ids = dict.fromkeys([*input_ids, *self._graphs])
        write_graphs((self._graphs[graph_id] for graph_id in ordered_ids if graph_id in self._graphs), self._path)
