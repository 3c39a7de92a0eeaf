"""Helpers for the tests of the input readers."""

from pathlib import Path
from typing import NamedTuple

from oonp.io.inputs import Failure, Inputs, InputWarning, ReadOptions, SourceDocument

FIXTURES = Path(__file__).parent / "fixtures" / "documents"


class ReadResult(NamedTuple):
    documents: list
    failures: list
    warnings: list

    @property
    def texts(self):
        return {document.id: document.text for document in self.documents}

    @property
    def rows(self):
        return [(document.id, document.text, document.meta) for document in self.documents]

    @property
    def text(self):
        assert self.failures == []
        (document,) = self.documents
        return document.text


def read_inputs(*arguments, **options):
    items = list(Inputs([str(argument) for argument in arguments], ReadOptions(**options)))
    return ReadResult(
        [item.document for item in items if isinstance(item, SourceDocument)],
        [item.message for item in items if isinstance(item, Failure)],
        [item.message for item in items if isinstance(item, InputWarning)],
    )


def read_content(name, content, **options):
    """Write `content` to `name` in the working directory, and read it."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_inputs(name, **options)
