"""A league, as users meet it in Python."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, replace

from higgle.core.chance import derive
from higgle.core.errors import BadInput, suggest
from higgle.core.game import AnyGame
from higgle.core.registry import find_game, game_names
from higgle.core.settings import GameLike, load_game
from higgle.core.values import convert, plain
from higgle.league import names
from higgle.league.check import Receipt, check
from higgle.league.feedback import feedback
from higgle.league.grades import Standings
from higgle.league.intake.folders import gather
from higgle.league.intake.owners import assign
from higgle.league.intake.submission import Submission, as_version, docstring, file_name, uploaded
from higgle.league.logs import Seated, SeatLog, all_logs, logs_of, seats_of
from higgle.league.rosters.enrolment import enrol
from higgle.league.rounds import compare, field_of, revised
from higgle.league.values import Revision, Round, RoundResult
from higgle.reports.document import Document
from higgle.reports.progress import progress_bar
from higgle.reports.run import Run
from higgle.runtime import limits
from higgle.runtime.limits import Isolation
from higgle.runtime.processes import sandbox
from higgle.store.leagues.leaguefile import LeagueFile, max_entrants
from higgle.store.leagues.rows import LeagueTerms, RoundRow, Upload, Version
from higgle.store.runs.runfile import RunFile
from higgle.tournaments.job import Job
from higgle.tournaments.running import open_pool, play_field
from higgle.tournaments.workers.pool import cores

if TYPE_CHECKING:
    from higgle.league.analysis.findings import Findings

DEADLINE_YEARS = range(2000, 9000)
LOCK_WAIT = 1.0
"""Seconds. The portal takes the lock for a moment whenever it asks if a round is being played."""


class League:
    """The league in a folder. Any number of threads and processes may use it at once.

    Agents run only in the sandbox. Where there is none, `unsafe` lets them run without it.
    """

    def __init__(self, folder: str | PathLike[str], *, unsafe: bool = False) -> None:
        self.folder = Path(folder)
        self.file = LeagueFile(self.folder)
        self.game = self.file.game
        self._unsafe = unsafe

    @classmethod
    def create(
        cls,
        folder: str | PathLike[str],
        game: GameLike,
        *,
        settings: dict[str, Any] | None = None,
        repeats: int = limits.LEAGUE_REPEATS,
        lineups: int = limits.LINEUPS,
        time_limit: float = limits.TIME_LIMIT,
        isolation: Isolation | None = None,
        weights: Sequence[float] = (1,),
        scale: Sequence[float] = (),
        seed: int | None = None,
        unsafe: bool = False,
        talk: bool = False,
    ) -> "League":
        """Starts one. A `seed` is for trying things out: without it, a long secret is drawn."""
        rules = load_game(game, settings)
        _check_game(rules)
        terms = LeagueTerms(
            repeats, lineups, time_limit, isolation or Isolation(), tuple(weights), tuple(scale)
        )
        LeagueFile.create(Path(folder), rules, replace(terms, talk=talk), seed)
        if seed is not None:
            warnings.warn(
                "an entrant who guesses the seed can work out the luck and its opponents.",
                stacklevel=2,
            )
        return cls(folder, unsafe=unsafe)

    @property
    def terms(self) -> LeagueTerms:
        return self.file.terms()

    def configure(
        self,
        *,
        weights: Sequence[float] | UnsetType = UNSET,
        scale: Sequence[float] | UnsetType = UNSET,
        deadline: datetime | UnsetType | None = UNSET,
        roster: str | PathLike[str] | UnsetType | None = UNSET,
    ) -> None:
        """Changes what is given. None lifts the deadline, or drops the roster.

        A deadline without a zone is in local time.
        """
        changes: dict[str, Any] = {}
        if weights is not UNSET:
            changes["weights"] = tuple(weights)
        if scale is not UNSET:
            changes["scale"] = tuple(scale)
        if deadline is not UNSET:
            changes["deadline"] = None if deadline is None else _checked_deadline(deadline)
        self.file.amend(**changes)
        if roster is not UNSET:
            enrol(self.file, None if roster is None else Path(roster))

    def submit(
        self,
        *agents: str | PathLike[str],
        name: str | None = None,
        note: str | None = None,
        late: bool = False,
        progress: bool = False,
    ) -> list[Receipt]:
        """Checks and keeps agents, named as for a tournament, or a folder with everyone's."""
        found = gather(self.game, agents, one_author=name is not None)
        if name is None:
            found = assign(found, self.file.entrants(), self.file.roster())
        else:
            found = [each for each in found if not each.problem] or found
            if len(found) != 1:
                raise BadInput(f"a name is for one agent, but there are {len(found)}.")
            found = [replace(found[0], entrant=names.checked(name))]
        if note is not None:
            found = [replace(each, note=note) for each in found]
        job = self._job()
        arrived = datetime.now(UTC)
        receipts = []
        with progress_bar("Checks", len(found), 0, progress and len(found) > 1) as advance:
            threads = ThreadPoolExecutor(cores())
            try:
                checks = [threads.submit(self._take, job, each, arrived, late) for each in found]
                for done in checks:
                    receipts.append(done.result())
                    advance(1)
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
        return receipts

    def upload(
        self, entrant: str, source: bytes, *, note: str = "", file: str = "agent.py"
    ) -> Receipt:
        """Checks and keeps the bytes of an entrant's file: Python, or a zip if `file` says so."""
        submission = uploaded(entrant, file_name(file), source, note)
        return self._take(self._job(), submission, datetime.now(UTC))

    def check_upload(self, upload: Upload) -> Receipt:
        """Checks and keeps one that waits in the league's file. It counts from when it arrived."""
        content = self.file.uploads.content(upload)
        submission = uploaded(upload.entrant, upload.file, content, upload.note)
        return self._take(self._job(), submission, upload.arrived, upload=upload)

    def withdraw(self, entrant: str) -> None:
        """It plays no further round, unless it submits again. Its versions and results stay."""
        self.file.withdraw(names.checked(entrant))

    def rename(self, entrant: str, name: str) -> None:
        """It keeps its versions, its results, its pseudonym and its link."""
        self.file.rename(names.checked(entrant), names.checked(name))

    def versions(self, entrant: str | None = None) -> list[Version]:
        """An entrant's, oldest first, or everyone's."""
        return self.file.versions(None if entrant is None else names.checked(entrant))

    def pseudonym(self, entrant: str) -> str:
        """Its name in public standings, which never changes. It need not have submitted yet."""
        return self.file.enrol(names.checked(entrant)).pseudonym

    def rounds(self) -> list[Round]:
        """The last has no result if it is being played, or was stopped."""
        return [_as_round(row) for row in self.file.rounds()]

    def is_playing(self) -> bool:
        """Whether any thread or process is playing a round now."""
        try:
            with self._lock().acquire(timeout=LOCK_WAIT / 5):
                return False
        except Timeout:
            return True

    def run(
        self, *, jobs: int | None = None, scheduler: str | None = None, progress: bool = False
    ) -> Round:
        """Freezes the field and plays the next round, or else resumes the one that was stopped."""
        terms = self.terms
        blank = self._job()
        limits.check_run(terms.repeats, terms.lineups, jobs, terms.time_limit)
        try:
            held = self._lock().acquire(timeout=LOCK_WAIT)
        except Timeout:
            raise BadInput(
                f"{self.folder}: a round is being played already. Wait for it to end."
            ) from None
        with held:
            round = _as_round(self.file.freeze())
            versions = self._field(round)
            field = field_of(self.game, versions)
            seed = derive(self.file.secret, "round", round.round)
            job = replace(blank, entries=field.entries, seed=seed)
            folder = self._folder_of(round.round)
            with open_pool(job, jobs, scheduler) as pool:
                run = play_field(pool, field, terms.repeats, terms.lineups, folder, progress)
            revisions = self._revisions(round, versions, jobs, scheduler, progress)
            result = RoundResult(
                run.matches, run.decisions, run.digest, tuple(run.ranking), tuple(revisions)
            )
            self.file.finish(round.round, plain(result))
        return replace(round, result=result)

    def results(self, round: int | None = None) -> Run:
        """A finished round, by default the last, as a run. It holds the seed and all sources."""
        played = self._finished(round)
        file = RunFile(self._folder_of(played.round))
        # The run's file has the names of its day, and some entrants may have been renamed since.
        named = zip(file.header.agents, played.field, strict=True)
        agents = tuple(replace(agent, name=name) for agent, name in named)
        file.header = replace(file.header, agents=agents)
        return Run(file)

    def standings(self) -> Standings:
        pseudonyms = {name: each.pseudonym for name, each in self.file.entrants().items()}
        return Standings(self.rounds(), self.terms, pseudonyms, self.file.roster())

    def matches(self, entrant: str, round: int | None = None) -> list[Seated]:
        """Each seat that the entrant took in a round, ordered and masked as in its feedback."""
        played = self._finished(round)
        entrant = _player(played, entrant)
        return seats_of(self.results(played.round), entrant, self.file.secret)

    def feedback(self, entrant: str, round: int | None = None) -> Document:
        """An entrant's results, faults and logs in a round, all of which that entrant may see."""
        played = self._finished(round)
        entrant = _player(played, entrant)
        logs = logs_of(self.results(played.round), entrant, self.file.secret)
        return self._feedback(played, entrant, logs)

    def write_feedback(
        self,
        round: int | None = None,
        to: str | PathLike[str] | None = None,
        entrant: str | None = None,
    ) -> dict[str, Path]:
        """A page for each entrant of a round, or for just one, by default in feedback/round-N."""
        played = self._finished(round)
        folder = Path(to or self.folder / "feedback" / f"round-{played.round}")
        stems = names.file_stems(played.field)
        if entrant is not None:
            entrant = _player(played, entrant, with_hint=True)
            page = self.feedback(entrant, played.round)
            return {entrant: page.save(folder / f"{stems[entrant]}.html")}
        pages = {}
        for name, logs in all_logs(self.results(played.round), self.file.secret):
            pages[name] = self._feedback(played, name, logs).save(folder / f"{stems[name]}.html")
        return pages

    def findings(self) -> "Findings":
        """The analysis across rounds. It names entrants, so it is for the organiser."""
        from higgle.league.analysis.findings import Findings

        rounds = self.rounds()[: self._finished(None).round]
        runs = [self.results(each.round) for each in rounds]
        return Findings(rounds, runs, self.standings(), self.file.versions(with_files=False))

    def _take(
        self,
        job: Job,
        submission: Submission,
        arrived: datetime,
        late: bool = False,
        upload: Upload | None = None,
    ) -> Receipt:
        terms = self.terms
        try:
            if terms.deadline and terms.closed(arrived) and not late:
                deadline = terms.deadline.astimezone()
                raise BadInput(f"the deadline passed at {deadline:%Y-%m-%d %H:%M %Z}.")
            version = as_version(submission, arrived)
            version, matches = check(job, version, submission.is_upload)
            kept, changed = self.file.add(version, docstring(version.source), upload)
        except BadInput as error:
            return Receipt(submission.entrant, submission.shown, str(error))
        cautions = (*submission.warnings, *version.warnings)
        return Receipt(
            kept.entrant, submission.shown, None, kept.version, changed, matches, cautions
        )

    def _revisions(
        self,
        round: Round,
        versions: list[Version],
        jobs: int | None,
        scheduler: str | None,
        progress: bool,
    ) -> list[Revision]:
        """Tries the versions that are new in this round against the round before."""
        if round.round == 1:
            return []
        old = self._field(self._finished(round.round - 1))
        changes = revised(old, versions)
        if not changes:
            return []
        last = self.results(round.round - 1)
        entries = tuple(each.entry() for each in (*old, *changes.values()))
        job = replace(self._job(), entries=entries, seed=last.seed)
        with open_pool(job, jobs, scheduler) as pool:
            return compare(pool, last, self.terms.lineups, changes, progress)

    def _feedback(self, played: Round, entrant: str, logs: list[SeatLog]) -> Document:
        assert played.result
        standing = next(each for each in played.result.standings if each.agent == entrant)
        key = (entrant, played.field[entrant])
        version = self.file.chosen_versions([key], with_files=False)[0]
        return feedback(played.round, version, standing, logs)

    def _field(self, round: Round) -> list[Version]:
        return self.file.chosen_versions(list(round.field.items()))

    def _job(self) -> Job:
        """The game and its limits, with nobody seated yet."""
        terms = self.terms
        isolation = replace(terms.isolation, required=not self._unsafe)
        sandbox.check(isolation)
        return Job(self.game, (), 0, terms.time_limit, isolation, talk=terms.talk)

    def _folder_of(self, round: int) -> Path:
        return self.folder / f"round-{round}"

    def _finished(self, round: int | None) -> Round:
        finished = [each for each in self.rounds() if each.result]
        if not finished:
            raise BadInput(
                f"no round has been finished yet. Play one with: higgle league run {self.folder}"
            )
        if round is None:
            return finished[-1]
        if not 1 <= round <= len(finished):
            raise BadInput(
                f"there is no finished round {round}. The last is round {len(finished)}."
            )
        return finished[round - 1]

    def _lock(self) -> FileLock:
        """It is held while a round is played. The system lifts it if its holder is killed."""
        return FileLock(self.folder / ".lock")


def _check_game(game: AnyGame) -> None:
    """A league's file holds only its game's name, by which later commands must find it."""
    kind = type(game)
    name = getattr(kind, "name", None)
    if name not in game_names() or find_game(name) is not kind:
        raise BadInput(
            f"a league needs an installed game, and {kind.__name__} is not one. Give it a name "
            'of its own and a package with the entry point "higgle.games", and install that.'
        )
    if not max_entrants(game):
        most = limits.MAX_SANDBOXES // 2
        raise BadInput(f"a league's game may have up to {most} seats, not {len(game.seats):,}.")


def _checked_deadline(deadline: datetime) -> datetime:
    if deadline.year not in DEADLINE_YEARS:
        raise BadInput(
            f"a deadline cannot be in the year {deadline.year}. "
            "Give all four digits of the year, as in 2027."
        )
    return deadline.astimezone(UTC)


def _as_round(row: RoundRow) -> Round:
    round: Round = convert(asdict(row), Round)
    return round


def _player(played: Round, entrant: str, with_hint: bool = False) -> str:
    """The entrant's name as it is kept. A hint names other entrants, so it is for the organiser."""
    entrant = names.checked(entrant)
    if entrant not in played.field:
        hint = f" {suggest(entrant, played.field)}" if with_hint else ""
        raise BadInput(f'"{entrant}" did not play in round {played.round}.{hint}')
    return entrant
