"""The state of a review: a queue of documents, each of which is pending, edited or accepted."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from oonp.errors import OonpError
from oonp.graph import Graph
from oonp.graph.validation import find_violations
from oonp.io.labels import conform_graph
from oonp.ontology import Ontology
from oonp.server.review_commands import Selection, list_commands
from oonp.server.review_storage import AcceptedStore, DraftStore
from oonp.view.payload import Payload, list_records, summarize_graph

type Status = Literal["pending", "edited", "accepted"]


class _QueueEntry(NamedTuple):
    summary: Payload
    graph_json: str  # smaller in memory than a `Graph`


class ReviewSession:
    """Applies edits to documents, which it identifies by their index in the queue. Every change is on disk on return.

    A document's current graph is its latest draft, or else its graph in the output, or else its input graph.
    """

    def __init__(self, graphs: Iterable[Graph], ontology: Ontology, output: Path) -> None:
        """Queue `graphs`, least confident first, and resume the review in `output` if it exists."""
        self.ontology = ontology
        self.accepted = AcceptedStore(output)
        self._queue: list[_QueueEntry] = []
        for graph in graphs:
            self._get_accepted_graph(graph)  # fails early if the output belongs to other documents
            graph.trace = None
            self._queue.append(_QueueEntry(summarize_graph(graph), graph.to_json()))
        if not self._queue:
            raise OonpError("the input contains 0 graphs; expected at least 1")
        # An empty graph has no confidence to go by, and may have missed everything.
        self._queue.sort(key=lambda entry: entry.summary.get("min_confidence", bool(entry.summary["object_count"])))
        self.drafts = DraftStore(output.with_name(f"{output.name}.drafts"))

    def __len__(self) -> int:
        return len(self._queue)

    def list_summaries(self) -> list[Payload]:
        """Return the summary of each document's current graph, with its `status`, in queue order."""
        changed_ids = self.drafts.list_document_ids() | self.accepted.get_lines().keys()
        summaries = []
        for index, (summary, _) in enumerate(self._queue):
            if summary["id"] in changed_ids:
                graph, status = self.load_graph(index)
                summaries.append(summarize_graph(graph) | {"status": status})
            else:
                summaries.append(summary | {"status": "pending"})
        return summaries

    def load_graph(self, index: int) -> tuple[Graph, Status]:
        """Return a new copy of the current graph of document `index`, and the document's status."""
        graph = Graph.model_validate_json(self._queue[index].graph_json)
        accepted = self._get_accepted_graph(graph)
        draft = self.drafts.get_draft(accepted or graph)
        status: Status = "edited" if draft else "accepted" if accepted else "pending"
        return conform_graph(draft or accepted or graph, self.ontology), status

    def edit_graph(self, graph: Graph, selection: Selection | None, command_index: int) -> None:
        """Apply `list_commands(graph, ontology, selection)[command_index]`, and save the result as a draft."""
        commands = list_commands(graph, self.ontology, selection)
        if not 0 <= command_index < len(commands):
            raise OonpError(f"command_index is {command_index}, and the selection has {len(commands)} commands")
        commands[command_index].apply()
        self.drafts.add_revision(conform_graph(graph, self.ontology))

    def accept_graph(self, graph: Graph) -> None:
        """Write `graph` to the output as a label, without confidences. Raises `OonpError` if it is invalid."""
        if violations := find_violations(graph, self.ontology):
            raise OonpError(f"cannot accept an invalid graph: {violations[0]}")
        graph.parsed_by = None
        for record in list_records(graph):
            record.confidence = None
        self.accepted.save_graph(graph)
        self.drafts.delete_revisions(graph)

    def reopen_graph(self, graph: Graph) -> None:
        """Remove the document from the output, and keep `graph` as its draft."""
        self.drafts.add_revision(graph)
        self.accepted.delete_graph(graph.id)

    def close(self) -> None:
        """Release the lock on the output."""
        self.drafts.close()

    def _get_accepted_graph(self, document: Graph) -> Graph | None:
        accepted = self.accepted.get_graph(document.id)
        if accepted and accepted.text != document.text:
            raise OonpError(f"{self.accepted.path}: {document.id!r} has a different text there; choose another output")
        return accepted
