"""The reader that users call."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from tokenizers import Tokenizer

from oonp.errors import OonpError, require_extra
from oonp.graph import Document, Graph
from oonp.graph.model import check_text
from oonp.inference.batching import BATCH_SIZE, iter_batches
from oonp.inference.decoder import BatchDecoder
from oonp.inference.neural_policy import NeuralPolicy, propose_spans
from oonp.inference.onnx_runtime import OnnxRuntime
from oonp.inference.runtime import Runtime
from oonp.model.artifacts import ModelArtifacts
from oonp.model.quantization import dequantize_weights
from oonp.ontology import Ontology
from oonp.ontology.dates import DateOrder
from oonp.runtime import count_usable_cores, disable_gc
from oonp.text.document import Preprocessor, TokenizedDocument
from oonp.text.language import check_language
from oonp.text.subwords import WindowSplitter
from oonp.transitions.combinators import Core, select_slots
from oonp.transitions.config import DecodingConfig
from oonp.transitions.object_memory import ObjectMemory
from oonp.transitions.requests import Policy
from oonp.transitions.rule_policy import RulePolicy


class ParseFailure(NamedTuple):
    """A refused document."""

    id: str
    error: OonpError


type _Failure = ParseFailure | Exception


class Reader(ABC):
    """Parses documents into graphs that are valid under `ontology`."""

    def __init__(self, ontology: Ontology, config: DecodingConfig, core: str) -> None:
        self.ontology = ontology
        self.preprocessor = Preprocessor(ontology, config.max_sentence_tokens)
        self.decoder = BatchDecoder(ontology, config, _create_core(core))

    def __call__(
        self,
        document: str | Document,
        *,
        trace: bool = False,
        min_confidence: float = 0.0,
        date_order: DateOrder | None = None,
    ) -> Graph:
        """Return the graph of one `document`. The options are those of `pipe`."""
        (graph,) = self.pipe([document], trace=trace, min_confidence=min_confidence, date_order=date_order)
        return graph

    def pipe(
        self,
        documents: Iterable[str | Document],
        *,
        trace: bool = False,
        min_confidence: float = 0.0,
        date_order: DateOrder | None = None,
        batch_size: int = BATCH_SIZE,
        on_error: Callable[[ParseFailure], object] | None = None,
    ) -> Iterator[Graph]:
        """Yield the graph of each of `documents`, in order. A string's id is its position, counted from 1.

        `trace` adds each graph's actions, `min_confidence` omits less confident facts, and `date_order` resolves dates
        such as 03/04. A refused document raises `OonpError` once all earlier graphs have been yielded, unless
        `on_error` is given: that is called with its `ParseFailure` instead, and parsing continues.
        """
        if isinstance(documents, str | Document):
            raise OonpError("pipe takes an iterable of documents; call the reader itself to parse one")
        if not 0 <= min_confidence <= 1:
            raise OonpError(f"min_confidence is {min_confidence}; expected a fraction from 0 to 1")
        for item in self._parse_batches(self._preprocess(documents), batch_size, min_confidence):
            if isinstance(item, ObjectMemory):
                yield item.to_graph(with_trace=trace, date_order=date_order)
            elif isinstance(item, ParseFailure) and on_error:
                on_error(item)
            else:
                raise OonpError(f"document {item.id}: {item.error}") if isinstance(item, ParseFailure) else item

    def _preprocess(self, documents: Iterable[str | Document]) -> Iterator[TokenizedDocument | _Failure]:
        """An exception from `documents` itself is yielded too, so that it is raised after the earlier graphs."""
        try:
            for position, document in enumerate(documents, 1):
                document_id = document.id if isinstance(document, Document) else str(position)
                try:
                    if not isinstance(document, str | Document):
                        raise OonpError(f"its type is {type(document).__name__}; expected str or oonp.Document")
                    text = document if isinstance(document, str) else document.text
                    check_text(text)
                    check_language(text, self.ontology.language)
                    yield self.preprocessor(
                        Document(id=document_id, text=text) if isinstance(document, str) else document
                    )
                except OonpError as error:
                    yield ParseFailure(document_id, error)
        except Exception as error:
            yield error

    def _parse_batches(
        self, items: Iterable[TokenizedDocument | _Failure], batch_size: int, min_confidence: float
    ) -> Iterator[ObjectMemory | _Failure]:
        def get_length(item: TokenizedDocument | _Failure) -> int:
            return len(item.source.text) if isinstance(item, TokenizedDocument) else 0

        finish_previous: Callable[[], list[ObjectMemory | _Failure]] = list
        for batch in iter_batches(items, get_length, batch_size):
            # The encoder runs on this batch while the previous one is decoded.
            finish, finish_previous = finish_previous, self._start_batch(batch, min_confidence)
            yield from finish()
        yield from finish_previous()

    def _start_batch(
        self, batch: Sequence[TokenizedDocument | _Failure], min_confidence: float
    ) -> Callable[[], list[ObjectMemory | _Failure]]:
        documents = [item for item in batch if isinstance(item, TokenizedDocument)]
        create_policy = self._start_policy(documents) if documents else None

        @disable_gc()
        def finish_batch() -> list[ObjectMemory | _Failure]:
            memories = iter(self.decoder.decode(documents, create_policy(), min_confidence) if create_policy else ())
            return [next(memories) if isinstance(item, TokenizedDocument) else item for item in batch]

        return finish_batch

    @abstractmethod
    def _start_policy(self, documents: Sequence[TokenizedDocument]) -> Callable[[], Policy]:
        """Start any background work for `documents`. The returned function waits for it, and creates their policy."""


class RuleReader(Reader):
    """Extracts what an ontology's words, patterns, identity keys and rules can, without a model."""

    def __init__(self, ontology: Ontology, core: str = "symbolic") -> None:
        super().__init__(ontology, DecodingConfig(), core)
        if not any(lexicon.proposes or "." in lexicon.name for lexicon in ontology.lexicons):
            raise OonpError(
                f"{ontology.name}: no class or field has words, patterns or cues; add some, or train a model"
            )

    def _start_policy(self, documents: Sequence[TokenizedDocument]) -> Callable[[], Policy]:
        return lambda: RulePolicy(self.ontology, documents)


class NeuralReader(Reader):
    def __init__(
        self, ontology: Ontology, config: DecodingConfig, tokenizer: Tokenizer, runtime: Runtime, core: str = "symbolic"
    ) -> None:
        super().__init__(ontology, config, core)
        self.window_splitter = WindowSplitter(tokenizer, runtime.config.window)
        self.runtime = runtime

    @classmethod
    def load(cls, model: str | Path, device: str = "cpu", threads: int | None = None, core: str = "symbolic") -> Self:
        """Return the reader of a bundled model or a model directory. See `oonp.load`."""
        artifacts = ModelArtifacts.read(model)
        manifest = artifacts.manifest
        runtime: Runtime
        if device == "cpu" and artifacts.graphs:
            runtime = OnnxRuntime(artifacts, threads or count_usable_cores())
        else:
            purpose = f"{model}: a model of format 1, which `oonp migrate` converts,"
            with require_extra("train", purpose if device == "cpu" else f"the device {device!r}"):
                from oonp.inference.torch_runtime import TorchRuntime, find_device
                from oonp.model.network import OonpModel
            target = find_device(device)
            runtime = TorchRuntime(
                OonpModel.from_weights(manifest.model, dequantize_weights(artifacts.weights)).to(target)
            )
        return cls(artifacts.ontology, manifest.decoding, artifacts.tokenizer, runtime, core)

    def _start_policy(self, documents: Sequence[TokenizedDocument]) -> Callable[[], Policy]:
        wait_for_tokens = self.runtime.start_encoding(self.window_splitter([document.tokens for document in documents]))

        def create_policy() -> Policy:
            tokens, config = wait_for_tokens(), self.decoder.config
            proposals = propose_spans(self.runtime, config, documents, tokens)
            return NeuralPolicy(self.runtime, config, documents, tokens, proposals)

        return create_policy


def _create_core(name: str) -> Core:
    if name not in ("symbolic", "neural"):
        raise OonpError(f"unknown core {name!r}; use symbolic or neural")
    if name == "symbolic":
        return select_slots
    with require_extra("train", "the neural core"):
        from oonp.model.neural_core import NeuralCore
    return NeuralCore.create_trained()
