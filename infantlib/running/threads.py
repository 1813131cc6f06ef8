"""The conditions that every chunk runs under, wherever it runs. They are part of the cache key."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_thread(with_torch: bool) -> Iterator[None]:
    """The number of threads changes rounding, and these runs are chaotic."""
    with ExitStack() as stack:
        if with_torch:
            import torch

            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
            stack.callback(torch.set_flush_denormal, False)
            torch.set_flush_denormal(True)  # Adam's moments decay into denormals, which are slow
        stack.enter_context(threadpool_limits(1))
        yield
