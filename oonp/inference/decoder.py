"""Runs the action program on a batch of documents in lockstep."""

from collections.abc import Callable, Sequence
from typing import Any

from oonp.ontology import Ontology
from oonp.text.document import TokenizedDocument
from oonp.transitions.combinators import Core, select_slots
from oonp.transitions.compiler import compile_program
from oonp.transitions.config import DecodingConfig
from oonp.transitions.interpreter import run_program
from oonp.transitions.object_memory import ObjectMemory
from oonp.transitions.requests import NewAssign, Policy, Propose, SelectUpdate
from oonp.transitions.state import ParserState


class BatchDecoder:
    def __init__(self, ontology: Ontology, config: DecodingConfig, core: Core = select_slots) -> None:
        self.ontology = ontology
        self.config = config
        self.core = core
        self.program = compile_program(ontology)

    def decode(
        self, documents: Sequence[TokenizedDocument], policy: Policy, min_confidence: float = 0.0
    ) -> list[ObjectMemory]:
        """Return each document's object memory. `policy` is called once for all pending requests of one kind."""
        states = [
            ParserState(index, document, self.ontology, self.config, min_confidence)
            for index, document in enumerate(documents)
        ]
        coroutines = [run_program(self.program, state, self.core) for state in states]
        # Earlier kinds are answered first, so that short documents wait and all fields are predicted together.
        handlers: dict[type, Callable[[Any], Sequence[Any]]] = {
            Propose: policy.propose,
            NewAssign: policy.new_assign,
            SelectUpdate: policy.select_update,
        }
        pending: dict[type, list[Any]] = {kind: [] for kind in handlers}

        def resume_document(index: int, answer: Any) -> None:
            try:
                request = coroutines[index].send(answer)
            except StopIteration:
                return
            pending[type(request)].append(request)

        for index, document in enumerate(documents):
            if document.tokens:
                resume_document(index, None)
        while kind := next((kind for kind in handlers if pending[kind]), None):
            requests, pending[kind] = pending[kind], []
            for request, answer in zip(requests, handlers[kind](requests), strict=True):
                resume_document(request.document_index, answer)
        return [state.memory for state in states]
