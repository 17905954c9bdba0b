"""Writes a run's matches to its file, and reads them back."""

import math
import platform
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Executable, Table, delete, func, insert, select, update

from higgle.core.errors import BadInput, IllegalMove
from higgle.core.game import AnyGame
from higgle.core.match import AnyMatch, Fault, Match, Record
from higgle.core.talk import Message
from higgle.core.values import convert, decode, plain
from higgle.store.database import Database
from higgle.store.folders import FILES, kind_of, reserve
from higgle.store.runs import schema
from higgle.store.runs.rows import AgentRow, Batch, Header, Origin
from higgle.store.runs.rules import RulesUnavailable, describe_rules, find_rules

FILE_NAME = FILES["tournament"]
ROWS_AT_ONCE = 20_000
ACTIONS_KEPT = 20_000
RUNS_NAMED = 10


class StoredMatch(NamedTuple):
    number: int
    seed: str
    actions: bytes
    """As the file holds them, compressed."""
    lineup: list[int]
    scores: list[float]
    faults: list[Fault]
    messages: list[Message]


class RunFile:
    """A run on disk. It is read in pieces, so memory stays flat and no reader holds up the writer.

    Reading never changes the file, so an older format opens as it is, even on a read-only disk.
    """

    def __init__(self, path: Path, game: AnyGame | None = None) -> None:
        """Give the `game` if it is at hand. Otherwise its class is looked for when it is needed."""
        self.path = _find(path)
        self._database = Database(self.path, schema.FORMAT)
        run = self._read_run()
        self.environment: dict[str, str] = run.pop("environment")
        self.left_out: dict[str, str] = run.pop("left_out")
        self._end = self._find_end()  # before the agents are read, as a lab may be adding both
        self.header: Header = convert(run | {"agents": self._read_agents()}, Header)
        if game is not None:
            self.game = game
        self.rules = self.header.rules or describe_rules(self.game)

    @cached_property
    def game(self) -> AnyGame:
        """Raises RulesUnavailable if the game's class is not at hand."""
        return find_rules(self.header)

    @property
    def planned(self) -> int:
        """How many matches it will have. An open-ended run stays as it was when it was opened."""
        return self.header.matches or self._end

    @classmethod
    def begin(
        cls, folder: Path, header: Header, left_out: dict[str, str], game: AnyGame | None = None
    ) -> "RunFile":
        """Makes the run's file, or opens it to resume. Refuses a folder that holds another run."""
        reserve(folder, "tournament")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{folder}: cannot make this folder: {error.strerror}.") from error
        database = Database(folder / FILE_NAME, schema.FORMAT)
        database.create(schema.metadata)
        database.revision()
        with database.transaction() as connection:
            has_begun = _has_begun(connection)
        if not has_begun:
            database.upgrade()
            with database.transaction(write=True) as connection:
                _insert_header(connection, header, left_out)
        file = cls(folder, game)
        stored = file.header if header.repeats else replace(file.header, agents=())
        differences = header.differences(stored)
        if differences:
            raise BadInput(
                f"{folder} holds a different run (it differs in: {', '.join(differences)}). "
                "Choose another folder with --out."
            )
        if left_out != file.left_out:
            file.left_out = left_out
            file._write(update(schema.run).values(left_out=left_out))
        return file

    def add(self, batch: Batch, reused: bool = False) -> None:
        """Stores a batch, but for any matches that a second command has stored meanwhile."""
        with self._database.transaction(write=True) as connection:
            count = _insert(connection, batch)
            if reused:
                connection.execute(update(schema.run).values(reused=schema.run.c.reused + count))
                self.header = replace(self.header, reused=self.header.reused + count)

    def batch(self, first: int, last: int) -> Batch:
        """The rows of the matches from `first` to `last`, as they were added."""
        rows = {}
        for name in Batch.__struct_fields__:
            table = schema.metadata.tables[name]
            if table is schema.messages and not self.header.talk:
                continue
            rows[name] = list(
                map(tuple, self.query(select(table).where(table.c.match.between(first, last))))
            )
        batch: Batch = convert(rows, Batch)
        return batch

    def adopt(self, header: Header) -> None:
        """Brings an earlier release's file up to date, with the code of that header."""
        self._database.upgrade()
        with self._database.transaction(write=True) as connection:
            code = {name: plain(header)[name] for name in ("version", "rules", "settings")}
            connection.execute(update(schema.run).values(code))
            for number, agent in enumerate(header.agents):
                row = update(schema.agents).filter_by(agent=number)
                connection.execute(row.values(plain(agent)))

    def append(
        self, match: AnyMatch, agents: Sequence[AgentRow], measures: list[Any] | None
    ) -> int:
        """Adds a match to an open-ended run as a repeat of its own, and gives its number.

        A match whose seed is there already is not added again.
        """
        numbers = schema.matches.c.match
        with self._database.transaction(write=True) as connection:
            number = connection.scalar(select(numbers).filter_by(seed=str(match.seed)))
            if number is None:
                number = connection.scalar(select(func.coalesce(func.max(numbers) + 1, 0)))
                lineup = _number_agents(connection, agents)
                batch = Batch()
                batch.add(number, number, match, lineup, [{} for _ in agents], measures)
                _insert(connection, batch)
        return int(number)

    def remove(self, seed: str) -> None:
        """Takes the match with that seed out of an open-ended run, and leaves no trace of it."""
        with self._database.transaction(write=True) as connection:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
            number = connection.scalar(select(schema.matches.c.match).filter_by(seed=seed))
            for table in (schema.matches, schema.seats, schema.faults, schema.usage):
                connection.execute(delete(table).filter_by(match=number))
            if self.header.talk:
                connection.execute(delete(schema.messages).filter_by(match=number))

    def remove_words(self, seed: str, seat: int) -> None:
        """Takes all that a seat said out of the match with that seed, and leaves no trace of it."""
        with self._database.transaction(write=True) as connection:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
            number = connection.scalar(select(schema.matches.c.match).filter_by(seed=seed))
            connection.execute(delete(schema.messages).filter_by(match=number, seat=seat))

    def add_profile(self, agent: int, profile: dict[str, Any]) -> None:
        self._write(update(schema.agents).filter_by(agent=agent).values(profile=profile))

    def profiles(self) -> list[dict[str, Any] | None]:
        agent = schema.agents.c
        return [row.profile for row in self.query(select(agent.profile).order_by(agent.agent))]

    def add_origins(self, origins: Sequence[Origin | None]) -> None:
        """Only where there is none yet, since the stored matches were played with those."""
        unknown = update(schema.agents).where(schema.agents.c.origin.is_(None))
        with self._database.transaction(write=True) as connection:
            for agent, origin in enumerate(origins):
                if origin:
                    connection.execute(unknown.filter_by(agent=agent).values(origin=plain(origin)))

    def origins(self) -> list[Origin | None]:
        if self._database.revision() == "0001":
            return [None] * len(self.header.agents)
        agent = schema.agents.c
        rows = self.query(select(agent.origin).order_by(agent.agent))
        return [convert(row.origin, Origin) if row.origin else None for row in rows]

    def usage(self) -> dict[str, dict[str, int]]:
        """The totals of what each remote agent counted, such as tokens, by its name."""
        used = schema.usage.c
        seat = schema.seats.c
        query = (
            select(seat.agent, used.what, func.sum(used.amount))
            .where(seat.match == used.match, seat.seat == used.seat)
            .group_by(seat.agent, used.what)
        )
        totals: dict[str, dict[str, int]] = {}
        for agent, what, amount in self.query(query):
            totals.setdefault(self.header.agents[agent].name, {})[what] = amount
        return totals

    def count(self) -> int:
        return int(self.query(select(func.count()).select_from(schema.matches))[0][0])

    def has_faults(self) -> bool:
        return self.first_faulty_match() is not None

    def first_faulty_match(self) -> int | None:
        first: int | None = self.query(select(func.min(schema.faults.c.match)))[0][0]
        return first

    def spans(self) -> Iterator[tuple[int, int]]:
        """The first and last match of each piece in which the run is read."""
        size = max(1, ROWS_AT_ONCE // len(self.rules.seats))
        end = min(self._find_end(), self.planned)
        for first in range(0, end, size):
            yield first, min(first + size, end) - 1

    def missing(self) -> Iterator[int]:
        """The matches that are still to be played, in order."""
        number = schema.matches.c.match
        for first in range(0, self.header.matches, ROWS_AT_ONCE):
            span = range(first, min(first + ROWS_AT_ONCE, self.header.matches))
            rows = self.query(select(number).where(number.between(first, span[-1])))
            stored = {row.match for row in rows}
            yield from (match for match in span if match not in stored)

    def totals(self) -> tuple[int, int, str]:
        """How many matches and decisions there are, and the digest of actions, scores and words."""
        column = schema.matches.c
        query = select(column.digest, column.decisions).order_by(column.match)
        digest = sha256()
        matches = decisions = 0
        for span in self.spans():
            rows = self.query(query.where(column.match.between(*span)))
            digest.update(b"".join(row[0] for row in rows))
            matches += len(rows)
            decisions += sum(row[1] for row in rows)
        return matches, decisions, digest.hexdigest()

    def stored(self, first: int, last: int, agent: int | None = None) -> list[StoredMatch]:
        """The stored matches from `first` to `last`, or only those of one agent."""
        seat = schema.seats.c
        own = select(seat.match).where(seat.match.between(first, last), seat.agent == agent)

        def rows(table: Table, *names: str) -> Sequence[Any]:
            number = table.c.match
            wanted = number.between(first, last) if agent is None else number.in_(own)
            query = select(number, *table.c[names]).where(wanted)
            return self.query(query.order_by(*table.primary_key))

        matches = {
            number: StoredMatch(number, seed, actions, [], [], [], [])
            for number, seed, actions in rows(schema.matches, "seed", "actions")
        }
        # A tournament that is still going on may have stored more matches since that query.
        for number, player, score in rows(schema.seats, "agent", "score"):
            if number in matches:
                matches[number].lineup.append(player)
                matches[number].scores.append(score)
        for number, *fault in rows(schema.faults, "seat", "step", "kind", "reason", "location"):
            if number in matches:
                matches[number].faults.append(Fault(*fault))
        talk = self.header.talk
        said = ("step", "seat", "heard", "text", "events")
        for number, step, speaker, heard, *rest in rows(schema.messages, *said) if talk else ():
            if number in matches:
                hearers = decode(heard, tuple[int, ...])
                matches[number].messages.append(Message(step, speaker, hearers, *rest))
        return list(matches.values())

    def records(
        self, first: int, last: int, agent: int | None = None
    ) -> Iterator[tuple[int, Record, list[int]]]:
        """The number, the record and the agents by seat of each of the `stored` matches."""
        for stored in self.stored(first, last, agent):
            yield stored.number, self.record(stored), stored.lineup

    def record(self, stored: StoredMatch) -> Record:
        try:
            texts = decode(zlib.decompress(stored.actions), list[msgspec.Raw])
            actions = tuple(map(self._decode_action, map(bytes, texts)))
        except (zlib.error, msgspec.DecodeError) as error:
            problem = f"the record of match {stored.number} is damaged."
            raise BadInput(f"{self.path}: {problem}") from error
        return Record(self.game, stored.seed, actions, tuple(stored.faults), tuple(stored.messages))

    def replay(self, stored: StoredMatch) -> AnyMatch:
        """Plays a match again from its record. Refuses rules that give it another result."""
        try:
            match = Match.replay(self.record(stored))
        except IllegalMove as error:
            raise self._changed(stored, f"one of its moves is now illegal: {error}") from error
        if not match.over:
            raise self._changed(stored, "it no longer ends after its last move.")
        scores = [float(score) for score in match.scores()]
        if not _same_scores(scores, stored.scores):
            raise self._changed(stored, f"its scores were {stored.scores}, and are now {scores}.")
        return match

    def query(self, statement: Executable) -> Sequence[Any]:
        with self._database.transaction() as connection:
            return connection.execute(statement).all()

    @cached_property
    def _decode_action(self) -> Callable[[bytes], Any]:
        """Actions are frozen and come up again and again, so matches share them."""
        return lru_cache(ACTIONS_KEPT)(partial(decode, kind=self.game.types().action))

    def _write(self, statement: Executable) -> None:
        with self._database.transaction(write=True) as connection:
            connection.execute(statement)

    def _read_run(self) -> dict[str, Any]:
        absent = schema.ADDED_IN_FORMAT_2 if self._database.revision() == "0001" else ()
        rows = self.query(select(*(column for column in schema.run.c if column.name not in absent)))
        if not rows:
            problem = "this run was stopped before it began. Run its command again."
            raise BadInput(f"{self.path}: {problem}")
        return _fields(rows[0])

    def _read_agents(self) -> list[dict[str, Any]]:
        agent = schema.agents.c
        query = select(*agent[AgentRow.__struct_fields__]).order_by(agent.agent)
        return [_fields(row) for row in self.query(query)]

    def _find_end(self) -> int:
        """The number after that of the last stored match."""
        last = self.query(select(func.max(schema.matches.c.match)))[0][0]
        return 0 if last is None else int(last) + 1

    def _changed(self, stored: StoredMatch, sign: str) -> RulesUnavailable:
        return RulesUnavailable(
            f"The class {self.rules.class_name} no longer has the rules that match "
            f"{stored.number} was played under: {sign}"
        )


def _fields(row: Any) -> dict[str, Any]:
    """SQLAlchemy's names are a subclass of str, which msgspec refuses as a key."""
    return {str(name): value for name, value in row._asdict().items()}


def _same_scores(scores: list[float], stored: list[float]) -> bool:
    """Equal but for rounding, which can differ between machines."""
    if len(scores) != len(stored):
        return False
    pairs = zip(scores, stored, strict=True)
    return scores == stored or all(math.isclose(*pair, abs_tol=1e-9) for pair in pairs)


def _find(path: Path) -> Path:
    """The run file that a path names. A lab's folder will do, as long as it holds only one run."""
    file = path / FILE_NAME if path.is_dir() else path
    if file.is_file():
        return file
    within = sorted(path.glob(f"*/{FILE_NAME}"))
    kind = kind_of(path)
    if kind == "league":
        raise BadInput(f"{path} holds a league. Name one of its rounds, as in {path / 'round-1'}.")
    if kind == "lab" and not within:
        raise BadInput(
            f"{path}: no match of this lab has been filed yet. "
            "`higgle serve` files each as it ends."
        )
    if len(within) > 1:
        names = ", ".join(str(each.parent) for each in within[:RUNS_NAMED])
        more = ", …" if len(within) > RUNS_NAMED else ""
        raise BadInput(f"{path} holds several runs. Name one of them: {names}{more}")
    if not within:
        raise BadInput(
            f"{path}: there is no run here. Name the folder that `higgle tournament` printed."
        )
    return within[0]


def _has_begun(connection: Connection) -> bool:
    return bool(connection.scalar(select(func.count()).select_from(schema.run)))


def _insert_header(connection: Connection, header: Header, left_out: dict[str, str]) -> None:
    if _has_begun(connection):  # a second command was first
        return
    run = plain(header) | {"environment": environment(), "left_out": left_out}
    for number, agent in enumerate(run.pop("agents")):
        connection.execute(insert(schema.agents), agent | {"agent": number})
    connection.execute(insert(schema.run), run)


def _number_agents(connection: Connection, agents: Sequence[AgentRow]) -> tuple[int, ...]:
    """The agents' numbers in an open-ended run. Those that are new to it are added."""
    column = schema.agents.c
    known = list(connection.scalars(select(column.name).order_by(column.agent)))
    for agent in agents:
        if agent.name not in known:
            connection.execute(insert(schema.agents), plain(agent) | {"agent": len(known)})
            known.append(agent.name)
    return tuple(known.index(agent.name) for agent in agents)


def _insert(connection: Connection, batch: Batch) -> int:
    """Gives how many of its matches were new."""
    taken = schema.matches.c.match.in_([row.match for row in batch.matches])
    stored = set(connection.scalars(select(schema.matches.c.match).where(taken)))
    for name in Batch.__struct_fields__:
        fresh = [row for row in getattr(batch, name) if row.match not in stored]
        if fresh:
            statement = insert(schema.metadata.tables[name]).compile(connection)
            connection.exec_driver_sql(str(statement), fresh)
    return len(batch.matches) - len(stored)


def environment() -> dict[str, str]:
    """What a run notes of the machine, since an agent may play otherwise on another."""
    libraries = {name: version(name) for name in ("msgspec", "numpy")}
    return {"python": platform.python_version(), "system": platform.system(), **libraries}
