"""Share slow work among processes.

A case's bound does not depend on the other cases of its batch, so the number of jobs changes only
the time.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import Method, Outcome, Upper
from ..errors import VCBoundError
from ..numerics.arrays import index_pairs
from ..numerics.columns import stack, take
from ..problem import Problem

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
_MAX_JOBS = 8  # A job also gets at least 1/8 of a method's batch: less is not worth sending.
_work: Any = None  # In a worker of `as_finished`, the function that it applies.


def cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start(work: Callable[[int], object] | None) -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""
    from multiprocessing import parent_process
    from threading import Thread

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()
    global _work
    _work = work


def _new_pool(workers: int, work: Callable[[int], object] | None = None) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Any other way to start a process imports NumPy again, which is slow.
    context = get_context("fork" if sys.platform == "linux" else None)
    return ProcessPoolExecutor(workers, context, _start, (work,))


@contextmanager
def _naming_a_killed_worker() -> Iterator[None]:
    from concurrent.futures import BrokenExecutor

    try:
        yield
    except BrokenExecutor:
        raise VCBoundError(
            "a worker process was killed, perhaps for lack of memory; try again with --jobs 1"
        ) from None


def _do_work(number: int) -> Any:
    return _work(number)


def as_finished(work: Callable[[int], T], numbers: Sequence[int], jobs: int) -> Iterator[T]:
    """Yield `work` of each number, in any order. A worker gets the function and its data once."""
    from concurrent.futures import as_completed

    if jobs == 1:
        yield from map(work, numbers)
        return
    pool = _new_pool(min(jobs, len(numbers)), work)
    try:
        with _naming_a_killed_worker():
            for future in as_completed(pool.submit(_do_work, number) for number in numbers):
                yield future.result()
        pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # After Ctrl-C, do not wait for long work.


def _uppers(work: Sequence[tuple[str, Problem]], clip: bool) -> list[Upper]:
    return [METHODS[name].upper(problem, clip=clip) for name, problem in work]


def _interleaved(parts: Sequence[Upper]) -> Upper:
    """Join the bounds of some processes, which took the cases in turn."""
    outcomes, applies = zip(*parts, strict=True)
    sizes = list(map(len, applies))
    order = np.argsort(index_pairs(np.array(sizes))[1], kind="stable")
    bound = np.concatenate([outcome.bound for outcome in outcomes])
    parameters = stack([outcome.parameters for outcome in outcomes], sizes)
    return Outcome(bound[order], take(parameters, order)), np.concatenate(applies)[order]


def is_in_catalogue(method: Method) -> bool:
    """Return whether another process can find this method by its name."""
    return METHODS.get(method.name) is method


class Workers:
    """This process, and up to `jobs - 1` more that start when they are first needed."""

    def __init__(self, jobs: int = 1) -> None:
        self.jobs = min(jobs, _MAX_JOBS)
        self._pool: Executor | None = None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def each(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """Return the tasks' results. Workers start on the first task, this process on the last."""
        self._pool = self._pool or _new_pool(self.jobs - 1)
        with _naming_a_killed_worker():
            futures = [self._pool.submit(task) for task in tasks[:-1]]
            own = [tasks[-1]()]
            while futures and futures[-1].cancel():
                futures.pop()
                own.append(tasks[len(futures)]())
            return [future.result() for future in futures] + own[::-1]

    def uppers(self, work: Sequence[tuple[Method, Problem]], clip: bool) -> list[Upper]:
        """Return each method's `upper` for its problem. If one is slow, the cases are shared."""
        worth = [len(cases) * _MAX_JOBS // method.batch for method, cases in work if method.is_slow]
        jobs = min(self.jobs, max(worth, default=1), *(len(cases) for _, cases in work))
        if jobs < 2 or not all(is_in_catalogue(method) for method, _ in work):
            return [method.upper(cases, clip=clip) for method, cases in work]
        # Neighbouring cases cost about the same, so taking them in turn evens the load.
        shares = [[(m.name, x.take(np.s_[job::jobs])) for m, x in work] for job in range(jobs)]
        parts = self.each([partial(_uppers, share, clip) for share in shares])
        return list(map(_interleaved, zip(*parts, strict=True)))


ALONE = Workers()
