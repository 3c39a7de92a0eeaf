"""Splits a stream of documents into batches."""

from collections.abc import Callable, Iterable, Iterator

BATCH_SIZE = 128
MAX_BATCH_CHARACTERS = 100_000


def iter_batches[Item](
    items: Iterable[Item],
    get_length: Callable[[Item], int],
    size: int = BATCH_SIZE,
    max_length: float = MAX_BATCH_CHARACTERS,
) -> Iterator[list[Item]]:
    """Yield consecutive batches. Each closes at `size` items, or once their lengths sum to `max_length`."""
    batch: list[Item] = []
    length = 0
    for item in items:
        batch.append(item)
        length += get_length(item)
        if len(batch) >= size or length >= max_length:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
