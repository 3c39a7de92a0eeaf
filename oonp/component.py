"""The reader as a spaCy component: `nlp.add_pipe("oonp")`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import raise_error

import oonp
from oonp.bundled import DEFAULT_MODEL
from oonp.graph import Document, Graph, SuppliedSpan
from oonp.inference.reader import ParseFailure

type ErrorHandler = Callable[[str, Any, list[Doc], Exception], object]

SPANS_KEY = "oonp"
_USER_DATA_KEY = "oonp.graph"


def _get_graph(doc: Doc) -> Graph | None:
    return Graph.from_dict(doc.user_data[_USER_DATA_KEY]) if _USER_DATA_KEY in doc.user_data else None


# The graph is stored as plain data, so that a Doc can still be serialized and sent between processes.
Doc.set_extension("graph", getter=_get_graph, force=True)


class Component:
    """Sets `doc._.graph` and `doc.spans["oonp"]`. The parameters are those of `make_component`."""

    def __init__(self, name: str, model: str, upstream: str | None, labels: dict[str, str]) -> None:
        self.name = name
        self._model = model
        self._upstream = upstream
        self._labels = labels
        self._reader = oonp.load(model)
        self._error_handler: ErrorHandler = raise_error

    def __reduce__(self) -> tuple[Any, ...]:
        """ONNX Runtime sessions cannot be pickled, so each process loads the model itself."""
        arguments = (self.name, self._model, self._upstream, self._labels)
        return Component, arguments, {"_error_handler": self._error_handler}

    def __call__(self, doc: Doc) -> Doc:
        """Annotate and return `doc`. A refused document raises `OonpError`, which spaCy passes to the handler."""
        return _set_annotations(doc, self._reader(self._to_document(doc, 1)))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 64) -> Iterator[Doc]:
        """Annotate and yield `docs` in order. A refused one goes to the error handler and is not yielded."""
        pending: deque[Doc] = deque()

        def iter_documents() -> Iterator[Document]:
            for position, doc in enumerate(docs, 1):
                try:
                    document = self._to_document(doc, position)
                except oonp.OonpError as error:
                    self._error_handler(self.name, self, [doc], error)
                else:
                    pending.append(doc)
                    yield document

        def handle_failure(failure: ParseFailure) -> None:
            self._error_handler(self.name, self, [pending.popleft()], failure.error)

        for graph in self._reader.pipe(iter_documents(), batch_size=batch_size, on_error=handle_failure):
            yield _set_annotations(pending.popleft(), graph)

    def get_error_handler(self) -> ErrorHandler:
        """Return the function that receives each refused document."""
        return self._error_handler

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        """Set that function. `Language.set_error_handler` calls this."""
        self._error_handler = error_handler

    def _to_document(self, doc: Doc, position: int) -> Document:
        if self._upstream not in (None, "ents", *doc.spans):
            raise oonp.OonpError(f"no component has set doc.spans[{self._upstream!r}]; add one before {self.name}")
        spans = () if self._upstream is None else doc.ents if self._upstream == "ents" else doc.spans[self._upstream]
        supplied_spans = [
            SuppliedSpan(start=span.start_char, end=span.end_char, label=self._labels.get(span.label_, span.label_))
            for span in spans
        ]
        return Document(id=str(position), text=doc.text, spans=supplied_spans)


def _set_annotations(doc: Doc, graph: Graph) -> Doc:
    doc.user_data[_USER_DATA_KEY] = graph.to_dict()
    doc.spans[SPANS_KEY] = list(_iter_spans(doc, graph))
    return doc


def _iter_spans(doc: Doc, graph: Graph) -> Iterator[Span]:
    """Yield mentions, labelled by class, and values, labelled `Class.property`, as whole tokens with the object id."""
    for obj in graph.objects:
        ranges = [(obj.cls, mention.start, mention.end) for mention in obj.mentions]
        for name, fact in obj.list_facts():
            if fact.start is not None and fact.end is not None:
                ranges.append((f"{obj.cls}.{name}", fact.start, fact.end))
        for label, start, end in ranges:
            if (span := doc.char_span(start, end, label, alignment_mode="expand", span_id=obj.id)) is not None:
                yield span


@Language.factory("oonp", default_config={"model": DEFAULT_MODEL, "upstream": None, "labels": {}})
def make_component(nlp: Language, name: str, model: str, upstream: str | None, labels: dict[str, str]) -> Component:
    """Return the component `name` of `nlp`, which parses with the bundled model or model directory `model`.

    `upstream` is "ents" or a key of `doc.spans`, whose spans are supplied to the reader. `labels` maps their labels to
    the ontology's.
    """
    component = Component(name, model, upstream, labels)
    component.set_error_handler(nlp.default_error_handler)
    return component
