"""A match being played live. A move is on the disk before it counts, and the moves restore it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from higgle.core.errors import BadInput, IllegalMove
from higgle.core.faults import MAX_REASON, tidy
from higgle.core.game import AnyGame
from higgle.core.match import AnyMatch, Fault, Match
from higgle.core.talk import Message
from higgle.core.values import Value, convert, decode, encode, plain
from higgle.store.labs.labfile import LabFile, Write
from higgle.store.labs.tables import StoredTable, TableQueries, add_message, add_move, change_seat
from higgle.web.http.middleware import RateLimiter
from higgle.web.http.sockets import PageMessage
from higgle.web.tables import chat
from higgle.web.tables.agent_seat import Asked, Decision, SeatedAgent
from higgle.web.tables.archive import in_order
from higgle.web.tables.chat import Talk
from higgle.web.tables.human_delay import HumanDelay
from higgle.web.tables.opponents import Opponents

Mover = Literal["person", "simulated", "agent", "stand-in", "timeout", "default"]
"""Who really made a move. "default" is for a seat that had a fault, or was left empty."""

RETRY_SECONDS = 2

_log = logging.getLogger("higgle")


class TableSetup(Value, frozen=True):
    title: str
    game: AnyGame
    blind: bool = False
    """Agents must pass for people."""
    clock: float | None = None
    """A person's seconds for each move."""
    patience: int | None = None
    """After so many time-outs in a row, a person has dropped out."""
    practice: bool = False
    talk: Talk = False


@dataclass
class Occupant:
    """Who has a seat: an agent, or a person, who holds it by a token or is invited to it."""

    agent: str | None = None
    token: str | None = None
    invitation: str | None = None
    nickname: str = ""
    participant: int | None = None
    stand_in: str | None = None
    """The agent that plays on if the person drops out."""
    dropped: bool = False
    diverged: bool = False


@dataclass
class SeatProgress:
    """How a seat's match has gone."""

    moves: list[Mover] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)
    fault: Fault | None = None
    """Why its agent or its stand-in plays no more."""
    since: float = 0.0
    """When it was last asked to move."""
    agent: SeatedAgent | None = None
    task: asyncio.Task[None] | None = None
    """Its running clock, or its agent at work."""
    draft: PageMessage | None = None
    """The form that its person last changed, for a page that is reloaded."""
    posts: int = 0
    posting: RateLimiter = field(default_factory=lambda: RateLimiter(*chat.RATE))
    kept: dict[str, str] = field(default_factory=dict)
    """The fields of that form which outlast a turn."""


class TableServices(Value, frozen=True):
    """What all tables share."""

    lab_file: LabFile
    opponents: Opponents
    delays: HumanDelay
    finish: Callable[["LiveTable"], Awaitable[None]]
    """Stores the result of a table whose match is over."""
    discard: Callable[[int], None]
    """Lets go of the table with that number."""


class LiveTable:
    def __init__(
        self,
        services: TableServices,
        id: int,
        setup: TableSetup,
        seed: str,
        seats: list[Occupant],
        stored: StoredTable | None = None,
    ) -> None:
        """`stored` is given if the table is being restored."""
        self.services = services
        self.id = id
        self.setup = setup
        self.game = setup.game
        self.seats = seats
        self.match: AnyMatch = Match(setup.game, seed)
        self.progress = [SeatProgress() for _ in seats]
        self.watchers: dict[asyncio.Event, int] = {}
        """What to set when anything changes, and the seat that each is for."""
        self.touched = time.monotonic()
        self.closed = False
        self._lock = asyncio.Lock()
        self._move_count = 0
        self._message_count = 0
        if stored:
            for move, text in in_order(self.match, stored):
                self._restore(move, text)
            for message in stored.messages:
                self._message_count = message.number + 1
                self.progress[message.seat].posts += 1

    @property
    def full(self) -> bool:
        return all(seat.agent or seat.token for seat in self.seats)

    @property
    def has_quick_replies(self) -> bool:
        """Whether an agent may answer a move at once. At a blind table, this tells nothing."""
        return not self.setup.blind and any(seat.agent for seat in self.seats)

    def turn(self, seat: int) -> int:
        """Counts only that seat's own moves, so that it tells nothing about the others'."""
        return len(self.progress[seat].moves)

    def may_move(self, seat: int) -> bool:
        """Whether the seat's person may move now."""
        return seat in self.match.waiting and self.full and not self.seats[seat].dropped

    def seconds_left(self, seat: int) -> float | None:
        if self.setup.clock is None or not self.may_move(seat):
            return None
        return max(0.0, self.progress[seat].since + self.setup.clock - time.monotonic())

    def advance(self) -> None:
        """Starts the clock or the agent of each seat that must move, and redraws the pages."""
        if self.full and not self.closed:
            for seat in self.match.waiting:
                progress = self.progress[seat]
                if progress.task is None:
                    progress.since = time.monotonic()
                    progress.task = asyncio.create_task(self._move_without_person(seat))
        self.touched = time.monotonic()
        self._notify()

    async def play(self, seat: int, turn: int, action: Any) -> bool:
        """A person's move. False if it is stale, and BadInput if it cannot be stored."""
        return await asyncio.shield(self._move(seat, turn, action, self.services.lab_file.person))

    async def post(self, seat: int, text: str, to: int | None) -> None:
        """A person's words, for one seat or for all. Raises BadInput, in words for that person."""
        text = chat.checked(text, self.setup.talk)
        progress = self.progress[seat]
        if to is not None and (to == seat or to not in range(len(self.seats))):
            raise BadInput("Choose another player to write to.")
        if progress.posts >= chat.MAX_MESSAGES:
            raise BadInput(f"You have sent {chat.MAX_MESSAGES} messages, which is the limit.")
        if not progress.posting.allows():
            raise BadInput("That is too fast. Wait a moment, and send it again.")
        await asyncio.shield(self._post(seat, text, to))

    async def _post(self, seat: int, text: str, to: int | None) -> None:
        async with self._lock:
            if self.match.over or self.closed or self.seats[seat].dropped:
                raise BadInput("Your match is over, so nobody would hear that.")
            await self._write(self._message(seat, text, to, with_move=False))
            self.match.post(seat, text, None if to is None else [to])
            self.progress[seat].posts += 1
        self._notify()

    def _message(self, seat: int, text: str, to: int | None, with_move: bool) -> Write:
        self._message_count += 1
        place = {"table_id": self.id, "number": self._message_count - 1, "move": self._move_count}
        return add_message(
            **place, with_move=with_move, seat=seat, to=to, text=text, at=time.time()
        )

    async def claim(self, seat: int, token: str, nickname: str) -> bool:
        """Gives an invited seat to the first who asks."""
        occupant = self.seats[seat]
        async with self._lock:
            if occupant.token:
                return False
            await self._write(change_seat(self.id, seat, token=token, nickname=nickname))
            occupant.token = token
            occupant.nickname = nickname
        self.advance()
        return True

    async def drop(self, seat: int) -> None:
        """Takes the person out. The stand-in plays on, or if there is none, the default."""
        async with self._lock:
            if self.seats[seat].dropped or self.match.over:
                return
            await self._write(change_seat(self.id, seat, dropped=True))
            self.seats[seat].dropped = True
            self._cancel_task(seat)
        self.advance()

    def close(self) -> None:
        """Stops its clocks and its agents. It takes no more moves."""
        self.closed = True
        for seat, progress in enumerate(self.progress):
            self._cancel_task(seat)
            if progress.agent:
                progress.agent.close()
                progress.agent = None
        self._notify()

    async def _move_without_person(self, seat: int) -> None:
        """Makes the seat's move by its agent, or when its person's time is up."""
        occupant = self.seats[seat]
        turn = self.turn(seat)
        view = self.match.waiting[seat]
        if occupant.agent or occupant.dropped:
            (action, fault, text), by = await self._agents_move(seat, view)
            await self._wait_like_a_person(seat, view, turn)
        elif self.setup.clock is not None:
            await asyncio.sleep(self.setup.clock)
            action, by, text = self.game.default(view), "timeout", None
            fault = Fault(seat, 0, "timeout", f"no move within {self.setup.clock:g} s")
        else:
            return
        while True:
            try:
                await asyncio.shield(self._move(seat, turn, action, by, fault, text))
                return
            except BadInput:
                await asyncio.sleep(RETRY_SECONDS)

    async def _agents_move(self, seat: int, view: Any) -> tuple[Decision, Mover]:
        occupant = self.seats[seat]
        name = occupant.agent or occupant.stand_in
        if name is None or self.progress[seat].fault:
            return Decision(self.game.default(view)), "default"
        decision = await self._ask_agent(seat, name, view)
        fault = decision.fault
        if fault:
            who = f"{name}, as {self.game.seats[seat]} at table {self.id},"
            _log.error("%s had a fault, and plays the default from here on.\n  %s", who, fault)
            return Decision(self.game.default(view), fault), "default"
        return decision, "agent" if occupant.agent else "stand-in"

    async def _ask_agent(self, seat: int, name: str, view: Any) -> Decision:
        progress = self.progress[seat]
        if progress.agent is None:
            seed = f"{self.match.seed}/{seat}"
            opponents = self.services.opponents
            progress.agent = SeatedAgent(
                opponents, self.game, name, seed, progress.asked, bool(self.setup.talk)
            )
        answer = await progress.agent.answer(tuple(self._told(seat)), view)
        self.seats[seat].diverged |= progress.agent.diverged
        try:
            if not answer.fault:
                self.game.check(view, answer.action)
        except IllegalMove as error:
            reason = tidy(f"{name} returned {error}", MAX_REASON)
            return Decision(fault=Fault(seat, 0, "illegal", reason))
        return answer

    def _told(self, seat: int) -> list[Any]:
        """The events that the seat has seen, and among them the messages that it has heard."""
        if not self.setup.talk:
            return self.match.history(seat)
        timeline = self.match.timeline(seat)
        return [each for each in timeline if not (type(each) is Message and each.seat == seat)]

    async def _wait_like_a_person(self, seat: int, view: Any, turn: int) -> None:
        has_people = any(each.token and not each.dropped for each in self.seats)
        if self.setup.blind and has_people:
            delay = self.services.delays.draw(self.game.name, view, turn, self.setup.clock)
            await asyncio.sleep(self.progress[seat].since + delay - time.monotonic())

    async def _move(
        self,
        seat: int,
        turn: int,
        action: Any,
        by: Any,
        fault: Fault | None = None,
        text: str | None = None,
    ) -> bool:
        in_person = by == self.services.lab_file.person
        async with self._lock:
            needs_person = in_person or by == "timeout"
            is_due = self.may_move(seat) if needs_person else seat in self.match.waiting
            if turn != self.turn(seat) or not is_due or self.closed:
                return False
            view = self.match.waiting[seat]
            self.game.check(view, action)
            if fault:
                fault = replace(fault, seat=seat, step=self.match.steps)
            seconds = round(time.monotonic() - self.progress[seat].since, 3)
            await self._store(seat, action, by, seconds, fault, text)
            if in_person:
                self.services.delays.note(self.game.name, view, turn, seconds)
            self._cancel_task(seat)
            self._apply(seat, action, by, fault, text)
            if self.match.over:
                await self.services.finish(self)
        self.advance()
        return True

    async def _store(
        self,
        seat: int,
        action: Any,
        by: Mover,
        seconds: float,
        fault: Fault | None,
        text: str | None,
    ) -> None:
        """Stores a move together with what it changes about its seat."""
        move = add_move(
            table_id=self.id,
            number=self._move_count,
            seat=seat,
            action=encode(action).decode(),
            by=by,
            seconds=None if by in ("timeout", "default") else seconds,
            at=time.time(),
            fault=plain(fault),
        )
        writes = [move]
        if text:
            writes.append(self._message(seat, text, None, with_move=True))
        patience = self.setup.patience
        moves = self.progress[seat].moves
        drops_out = patience and [*moves[-patience:], by][-patience:] == ["timeout"] * patience
        if drops_out:
            writes.append(change_seat(self.id, seat, dropped=True))
        if self.seats[seat].diverged:
            writes.append(change_seat(self.id, seat, diverged=True))
        await self._write(*writes)
        if drops_out:
            self.seats[seat].dropped = True

    async def _write(self, *writes: Write) -> None:
        """The host is told why a write has failed, and the player only that it has."""
        try:
            await self.services.lab_file.write(*writes)
        except BadInput as error:
            if TableQueries(self.services.lab_file).table(self.id) is None:
                self.services.discard(self.id)
                raise BadInput("This match has been erased, so it takes no more moves.") from error
            _log.error(error)
            raise BadInput("The server could not store that. Try again in a moment.") from error

    def _restore(self, move: Any, text: str | None) -> None:
        action = decode(move.action, self.game.types().action)
        if move.by in ("agent", "stand-in"):
            events = len(self._told(move.seat))
            asked = Asked(events, self.match.waiting[move.seat], action)
            self.progress[move.seat].asked.append(asked)
        fault = convert(move.fault, Fault) if move.fault else None
        self._apply(move.seat, action, move.by, fault, text)

    def _apply(
        self, seat: int, action: Any, by: Mover, fault: Fault | None, text: str | None
    ) -> None:
        """`Match.fail` is not used, since it would move for a faulty seat with no human delay."""
        if fault:
            self.match.faults.append(fault)
            if fault.kind != "timeout":
                self.progress[seat].fault = fault
        self.match.submit(seat, action, text)
        self.progress[seat].moves.append(by)
        self._move_count += 1

    def _cancel_task(self, seat: int) -> None:
        progress = self.progress[seat]
        if progress.task:
            progress.task.cancel()
        progress.task = None

    def _notify(self) -> None:
        for watcher in self.watchers:
            watcher.set()
