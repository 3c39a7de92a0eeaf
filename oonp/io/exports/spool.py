"""Temporary storage that keeps the memory of an export constant."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from io import BufferedRandom
from typing import cast

from oonp.errors import OonpError

_BUFFER_SIZE = 8192  # every `pickle.load` copies the whole read buffer


class Spool[T]:
    """A sequence in an anonymous temporary file: append all the items, then iterate, one iterator at a time."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = tempfile.TemporaryFile(buffering=_BUFFER_SIZE)  # noqa: SIM115
        # Closing the raw file discards the buffer, whose flush would fail again on a full disk.
        weakref.finalize(self, cast(BufferedRandom, self._file).raw.close)
        self._length = 0
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        """Store `item`, which must be picklable."""
        try:
            pickle.dump(item, self._file)
        except OSError as error:
            raise OonpError(f"{tempfile.gettempdir()}: {error.strerror}; free space, or set TMPDIR") from None
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        for _ in range(self._length):
            yield pickle.load(self._file)
