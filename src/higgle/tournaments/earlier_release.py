"""Lets a run that an earlier release began go on, if this release plays it in the same way."""

from pathlib import Path

from higgle.core.errors import BadInput
from higgle.core.values import decode
from higgle.reports.progress import progress_bar
from higgle.store.folders import kind_of
from higgle.store.runs.rows import Header
from higgle.store.runs.runfile import RunFile
from higgle.tournaments.schedule import Schedule
from higgle.tournaments.workers.pool import Pool


def adopt(folder: Path, header: Header, pool: Pool, schedule: Schedule, progress: bool) -> None:
    """If the folder holds this run by another release, plays its matches again to compare them."""
    try:
        file = RunFile(folder, pool.job.game) if kind_of(folder) == "tournament" else None
    except BadInput:  # `RunFile.begin` mends it, or says what is wrong
        return
    if file is None or not _is_same_but_for_release(file.header, header):
        return
    with progress_bar("Checking stored matches", file.count(), 0, progress) as advance:
        for span in file.spans():
            digests = {row.match: row.digest for row in file.batch(*span).matches}
            for batch in pool.play(schedule.fixtures(sorted(digests)), len(digests)):
                for row in batch.matches:
                    if row.digest != digests[row.match]:
                        raise BadInput(
                            f"{folder} was begun by Higgle {_release(file.header)}, and its match "
                            f"{row.match} now goes otherwise, so it cannot go on. It can still be "
                            "reported and exported. To start again, choose another folder."
                        )
                advance(len(batch.matches))
    file.adopt(header)


def _is_same_but_for_release(stored: Header, header: Header) -> bool:
    """The code of built-in agents changes between releases, so only names are compared.

    A later release may have more settings.
    """
    named = [[(each.name, each.parameters) for each in run.agents] for run in (stored, header)]
    return (
        _release(stored) != _release(header)
        and named[0] == named[1]
        and stored.groups == header.groups
        and stored.lineups == header.lineups
        and decode(stored.settings, dict).items() <= decode(header.settings, dict).items()
        and set(header.differences(stored)) <= {"version", "agents", "settings"}
    )


def _release(header: Header) -> str:
    return header.version.partition("+")[0]
