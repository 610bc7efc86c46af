"""Running work on every core, in order, without reading far ahead."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """Return the number of cores that this process may use. On a cluster, that is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threaded_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int = 1,
    on_stop: Callable[[], None] = lambda: None,
) -> Generator[Result, None, None]:
    """Map `function` over `items` in threads, and yield the results in order.

    Up to `ahead` items wait for a thread. `on_stop` is called at the end, and may cancel running work.
    """
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads + ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        on_stop()
        pool.shutdown(cancel_futures=True)
