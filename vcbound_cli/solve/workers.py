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
from ..numerics.columns import stack, take
from ..problem import Problem

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
_MAX_JOBS = 8  # A job also gets at least 1/8 of a method's batch: less is not worth sending.
_TURNS = 5  # A process that has other work sits out one of so many turns at taking a case.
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


def _upper(name: str, problem: Problem, clip: bool) -> Upper:
    return METHODS[name].upper(problem, clip=clip)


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

    def upper(
        self,
        method: Method,
        problem: Problem,
        clip: bool,
        meanwhile: Callable[[], None] | None = None,
    ) -> Upper:
        """Return what `method.upper` does, with the cases of a slow method shared out.

        This process also does the lighter work `meanwhile`, and for that takes fewer of the cases.
        """

        def own_work(cases: Problem) -> Upper:
            if meanwhile:
                meanwhile()
            return method.upper(cases, clip=clip)

        jobs = min(self.jobs, len(problem) * _MAX_JOBS // method.batch)
        if jobs < 2 or not (method.is_slow and is_in_catalogue(method)):
            return own_work(problem)
        # Neighbouring cases cost about the same, so taking them in turn evens the load.
        owner = np.arange(len(problem)) % (_TURNS * jobs - bool(meanwhile)) % jobs
        shares = [np.flatnonzero(owner == job) for job in range(jobs)]
        tasks = [partial(_upper, method.name, problem.take(at), clip) for at in shares[:-1]]
        tasks.append(partial(own_work, problem.take(shares[-1])))
        parts = self.each(tasks)
        order = np.argsort(np.concatenate(shares))
        bound = np.concatenate([outcome.bound for outcome, _ in parts])
        parameters = stack([outcome.parameters for outcome, _ in parts], list(map(len, shares)))
        applies = np.concatenate([applies for _, applies in parts])
        return Outcome(bound[order], take(parameters, order)), applies[order]


ALONE = Workers()
