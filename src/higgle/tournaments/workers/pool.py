"""Spreads a run's matches over workers, in batches."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice
from math import ceil
from time import perf_counter
from typing import Self, TypeVar

from higgle.core.errors import BadInput
from higgle.runtime.limits import MAX_SANDBOXES
from higgle.runtime.processes.process import Died
from higgle.store.runs.rows import Batch
from higgle.tournaments.job import Job
from higgle.tournaments.schedule import Fixture
from higgle.tournaments.workers.worker import Worker

T = TypeVar("T")
R = TypeVar("R")

MAX_BATCH = 2_000
SHORT_BATCH = 0.25
LONG_BATCH = 3.0
"""Seconds. In the sandbox and on a cluster, a batch costs much the same however small it is."""
ISOLATED_SEATS = 200
"""The fewest seats in an isolated batch."""
WORTH_SHARING = 1.0
"""The seconds of work left above which starting more workers pays."""
OVERLAPPING = 8
"""The workers of a run with a remote agent. They mostly wait, so the cores do not limit them."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _default_jobs(job: Job) -> int:
    """Every core, unless each worker's own set of sandboxes would take too much memory."""
    sandboxes = len(job.entries) * len(job.game.seats) if job.isolation else 1
    return max(1, min(cores(), MAX_SANDBOXES // sandboxes))


class Pool:
    """Each thread tends one worker. Without `jobs` there is one, or every core in a long run."""

    def __init__(self, job: Job, jobs: int | None) -> None:
        if job.remote:
            jobs = jobs or OVERLAPPING
        self.job = job
        self._most_workers = jobs or _default_jobs(job)
        self._uses_all_workers = jobs is not None
        self._largest_batch = 1 if job.remote else MAX_BATCH
        self._batch_seconds = LONG_BATCH if job.isolation else SHORT_BATCH
        self._threads = ThreadPoolExecutor(self._most_workers)
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._apart: set[int] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    @contextmanager
    def starting(self) -> Iterator[None]:
        """The first worker starts while the caller does something else."""
        started = self.submit(_start, None)
        yield
        started.result()

    def width(self) -> int:
        """How many calls may be under way. One more than the workers, so that none waits."""
        return self._most_workers + 1 if self._uses_all_workers else 1

    def submit(self, method: Callable[[Worker, T], R], argument: T) -> Future[R]:
        return self._threads.submit(self.call, method, argument)

    def call(self, method: Callable[[Worker, T], R], argument: T) -> R:
        """Calls a method of an idle worker, or of a new one."""
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker(self.job, self._apart)
            self._workers.append(worker)
        try:
            if self._closed:
                worker.close()
            return method(worker, argument)
        finally:
            self._idle.append(worker)

    def each(
        self, method: Callable[[Worker, T], R], arguments: Iterable[T]
    ) -> Iterator[tuple[T, R]]:
        """Each argument with its result, as they finish. Arguments are taken as there is room.

        After a refusal, the calls under way still give their results, which may have been paid for.
        """
        waiting = iter(arguments)
        under_way: dict[Future[R], T] = {}
        refusal = None
        while True:
            room = 0 if refusal else max(0, self.width() - len(under_way))
            for argument in islice(waiting, room):
                under_way[self.submit(method, argument)] = argument
            if not under_way:
                break
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                argument = under_way.pop(future)
                error = future.exception()
                if isinstance(error, BadInput):
                    refusal = refusal or error
                else:
                    yield argument, future.result()
        if refusal:
            raise refusal

    def play(self, fixtures: Iterator[Fixture], count: int) -> Iterator[Batch]:
        """Batches as they finish, each sized by the pace of the one before."""
        size = smallest = self._smallest_batch(count)

        def take() -> list[Fixture]:
            return list(islice(fixtures, size))

        for played, (batch, seconds) in self.each(_timed, iter(take, [])):
            count -= len(played)
            pace = seconds / len(played)
            in_time = int(self._batch_seconds / pace)
            fair_share = count // self._most_workers + 1
            size = max(smallest, min(4 * size, self._largest_batch, in_time, fair_share))
            if seconds > SHORT_BATCH / 10 and pace * count > WORTH_SHARING:
                self._uses_all_workers = True
            yield batch

    def _smallest_batch(self, count: int) -> int:
        if not self.job.isolation:
            return 1
        workers = self._most_workers if self._uses_all_workers else 1
        return min(ceil(count / workers), ISOLATED_SEATS // len(self.job.game.seats) + 1)


def _start(worker: Worker, _: None = None) -> None:
    with suppress(Died):  # the next call starts it again
        worker.start()


def _timed(worker: Worker, fixtures: Sequence[Fixture]) -> tuple[Batch, float]:
    _start(worker)
    start = perf_counter()
    return worker.play(fixtures), perf_counter() - start
