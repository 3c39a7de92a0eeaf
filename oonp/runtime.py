"""Process-wide settings: core count, torch threads and garbage collection."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def count_usable_cores() -> int:
    """Return the number of cores that the process's CPU affinity and its container's CPU quota allow."""
    from loky import cpu_count

    return cpu_count()


@contextmanager
def limit_torch_threads(count: int) -> Iterator[None]:
    """Limit torch to `count` threads within the context, because idle threads busy-wait."""
    import torch

    previous_count = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(previous_count)


@contextmanager
def disable_gc() -> Iterator[None]:
    """Disable the garbage collector within the context.

    The objects that an import or a batch allocates would trigger full collections, which traverse every live object.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
