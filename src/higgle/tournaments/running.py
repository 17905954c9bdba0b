"""Plays a field that has been inspected, and stores its matches in a run file."""

import random
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path

from higgle.agents.identity import version_of
from higgle.agents.remote import warn_of_usage
from higgle.core.errors import BadInput
from higgle.core.hooks import PROFILE
from higgle.core.values import encode
from higgle.reports.progress import progress_bar
from higgle.reports.run import Run
from higgle.runtime import limits
from higgle.store.runs.rows import Header
from higgle.store.runs.rules import describe_rules
from higgle.store.runs.runfile import RunFile
from higgle.tournaments.earlier_release import adopt
from higgle.tournaments.field import Field
from higgle.tournaments.job import Job
from higgle.tournaments.origins import origin_of
from higgle.tournaments.reuse import take_matches
from higgle.tournaments.schedule import Fixture, Schedule
from higgle.tournaments.workers.cluster import Cluster
from higgle.tournaments.workers.pool import Pool
from higgle.tournaments.workers.worker import Worker

SHUFFLED_AT_ONCE = 20_000


def earlier_run(reuse: "str | PathLike[str] | Run | None") -> RunFile | None:
    if reuse is None:
        return None
    file = reuse.file if isinstance(reuse, Run) else RunFile(Path(reuse))
    if not file.header.repeats:
        raise BadInput(f"{file.path.parent} holds a lab's matches, which no tournament can reuse.")
    return file


def open_pool(job: Job, jobs: int | None, scheduler: str | None) -> Pool:
    return Cluster(job, scheduler) if scheduler else Pool(job, jobs)


def play_field(
    pool: Pool,
    field: Field,
    repeats: int,
    lineups: int,
    out: str | PathLike[str] | None,
    progress: bool,
    earlier: RunFile | None = None,
) -> Run:
    """The tournament of a field that has been inspected."""
    job = pool.job
    rules = job.game
    schedule = Schedule(field.groups, job.seed, lineups, len(rules.scenarios), field.paired)
    limits.within("the number of matches", schedule.size * repeats, 1, limits.MAX_MATCHES)
    header = Header(
        game=rules.name,
        settings=encode(rules).decode(),
        seed=str(job.seed),
        repeats=repeats,
        lineups=schedule.size,
        sampled=schedule.sampled,
        groups=tuple((group.seats, group.members) for group in schedule.groups),
        time_limit=float(job.time_limit),
        version=version_of(rules),
        agents=field.rows,
        isolation=job.isolation.limits() if job.isolation else None,
        rules=describe_rules(rules),
        candidates=schedule.candidates,
        talk=job.talk,
    )
    folder = Path(out or f"runs/{rules.name}-{header.fingerprint()}")
    adopt(folder, header, pool, schedule, progress)
    file = RunFile.begin(folder, header, field.left_out, rules)
    agents = zip(field.entries, field.rows, strict=True)
    file.add_origins([origin_of(entry, row, folder) for entry, row in agents])
    if earlier:
        take_matches(earlier, file, job, schedule)
    _play(pool, schedule, file, progress)
    if PROFILE.supplies(rules, "profile"):
        _add_profiles(pool, file)
    usage = file.usage() if job.remote else {}
    for entry in job.entries:
        warn_of_usage(entry.name, entry.agent, usage.get(entry.name, {}))
    return Run(file)


def _play(pool: Pool, schedule: Schedule, file: RunFile, progress: bool) -> None:
    total = file.header.matches
    done = file.count()
    fixtures = schedule.fixtures(file.missing())
    if pool.job.isolation:
        fixtures = in_secret_order(fixtures)
    with progress_bar("Matches", total, done, progress) as advance:
        for batch in pool.play(fixtures, total - done):
            file.add(batch)
            advance(len(batch.matches))


def _add_profiles(pool: Pool, file: RunFile) -> None:
    """A remote agent gets none, since its trials would have to be paid for."""
    unknown = [agent for agent, profile in enumerate(file.profiles()) if profile is None]
    local = [agent for agent in unknown if not pool.job.entries[agent].remote]
    for agent, profile in pool.each(Worker.profile, local):
        file.add_profile(agent, profile)


def in_secret_order(fixtures: Iterator[Fixture]) -> Iterator[Fixture]:
    """Shuffles them, or an agent that counted its matches could work out whom it plays.

    No result depends on the order.
    """
    while window := list(islice(fixtures, SHUFFLED_AT_ONCE)):
        random.SystemRandom().shuffle(window)
        yield from window
