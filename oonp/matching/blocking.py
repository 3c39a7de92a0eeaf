"""An index that finds the items whose blocking keys are compatible with a query's, without scanning all items."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from oonp.matching.comparisons import BlockingKeys

MAX_LEAF_SIZE = 8


class BlockingIndex[T]:
    """A burst trie with one level per set of keys: a leaf is split only when it exceeds `MAX_LEAF_SIZE`."""

    def __init__(self, level: int = 0) -> None:
        self._level = level
        self._entries: list[tuple[BlockingKeys, T]] = []
        self._children: dict[Hashable, BlockingIndex[T]] = defaultdict(lambda: BlockingIndex(level + 1))

    def add(self, keys: BlockingKeys, item: T) -> None:
        """Store `item` under `keys`."""
        self._entries.append((keys, item))
        if self._children or (len(self._entries) > MAX_LEAF_SIZE and self._level < len(keys)):
            for entry_keys, entry_item in self._entries:
                for key in sorted(entry_keys[self._level], key=repr) or [None]:
                    self._children[key].add(entry_keys, entry_item)
            self._entries.clear()

    def find(self, keys: BlockingKeys) -> Iterator[T]:
        """Yield, possibly more than once, each item that shares a key with `keys` or has a wildcard at every level."""
        for entry_keys, item in self._entries:
            if all(
                not left or not right or not left.isdisjoint(right)
                for left, right in zip(keys, entry_keys, strict=True)
            ):
                yield item
        if self._children:
            for key in (*sorted(keys[self._level], key=repr), None) if keys[self._level] else self._children:
                if key in self._children:
                    yield from self._children[key].find(keys)
