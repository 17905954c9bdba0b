"""Plays a match with agents in its seats, and turns what they do wrong into faults."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from msgspec.structs import replace

from higgle.agents.loading import Player
from higgle.agents.own_files.modules import deactivate
from higgle.core.agent import Agent
from higgle.core.errors import IllegalMove
from higgle.core.faults import illegal
from higgle.core.match import AnyMatch, Fault
from higgle.core.talk import check_text
from higgle.runtime.clock import Clock
from higgle.runtime.questions import Say
from higgle.runtime.seat import Faulted, LocalSeat, Seat

__all__ = ["Listener", "Player", "RunningMatch", "play_out"]


class Listener(Protocol):
    def observe(self, event: Any) -> None: ...


class RunningMatch:
    """A match, and the agents in some or all of its seats, by number. Making it starts them.

    With `talk`, those that have a `say` or a `hear` are among the `speakers` or the `hearers`.
    """

    def __init__(self, match: AnyMatch, seats: Mapping[int, Seat], talk: bool = False) -> None:
        self.match = match
        self.seats = seats
        self.listeners: dict[int, Listener] = {}
        self.speakers: set[int] = set()
        self.hearers: set[int] = set()
        self._messages_told = 0
        self._kinds: tuple[type, ...] | None = ()
        """The events that some listener reacts to. None stands for all."""
        for number, seat in seats.items():
            try:
                seat.start()
            except Faulted as faulted:
                self.bench(number, faulted.fault)
                continue
            if seat.listens:
                self.add_listener(number, seat, seat.kinds)
            if talk and seat.speaks:
                self.speakers.add(number)
            if talk and seat.hears:
                self.hearers.add(number)

    def add_listener(
        self, number: int, listener: Listener, kinds: frozenset[type] | None = None
    ) -> None:
        self.listeners[number] = listener
        if kinds is None or self._kinds is None:
            self._kinds = None
        else:
            self._kinds = tuple(kinds.union(self._kinds))

    def play(self) -> None:
        """Plays to the end. Each agent observes all that has happened before it is asked again."""
        match = self.match
        seats = self.seats
        if self.speakers:
            self._play_with_talk()
            return
        while True:
            if self.listeners:
                self.tell()
            if not match.waiting:
                return
            steps = match.steps
            for number, view in match.waiting.copy().items():
                try:
                    action = seats[number].act(view)
                except Faulted as faulted:
                    self.bench(number, faulted.fault)
                    continue
                try:  # `submit` is written out here, for speed
                    match.submit(number, action)
                except Exception as error:
                    self._refuse(number, steps, error)

    def tell(self) -> None:
        """Delivers the new events to the listeners, and then the new words to the hearers."""
        has_faults = False
        game = self.match.game
        listeners = self.listeners
        kinds = self._kinds
        for event in self.match._news():
            if kinds is not None and not isinstance(event, kinds):
                continue
            for number in game.audience(event):  # `deliveries` is written out here, for speed
                seen = game.seen_by(event, number) if number in listeners else None
                try:
                    if seen is not None:
                        listeners[number].observe(seen)
                except Faulted as faulted:
                    self.bench(number, faulted.fault)
                    has_faults = True
        if self.hearers:
            has_faults |= self._tell_words()
        if has_faults:  # the default actions may have made more events
            self.tell()

    def take_turn(self, number: int) -> None:
        """Asks a seat that must move for its action and its words, and plays them."""
        seat = self.seats[number]
        try:
            action = seat.act(self.match.waiting[number])
            if number in self.speakers:
                self.submit_with_words(number, action, seat.ask(self.words_for(number, action)))
                return
        except Faulted as faulted:
            self.bench(number, faulted.fault)
        else:
            self.submit(number, action)

    def words_for(self, number: int, action: Any) -> Say:
        """The question for a speaker that chose this action. Raises Faulted if it is illegal."""
        view = self.match.waiting[number]
        try:
            self.match.game.check(view, action)
        except Exception as error:
            raise Faulted(self.seats[number].refusal(view, error)) from None
        return Say(view, action)

    def submit_with_words(self, number: int, action: Any, text: Any) -> None:
        """Plays a legal action. The text is checked again, as it may come from the sandbox."""
        try:
            text = check_text(text)
        except IllegalMove as error:
            self.bench(number, illegal(error, "say", ""))
        else:
            self.match.submit(number, action, text)

    def submit(self, number: int, action: Any) -> None:
        """Plays an agent's action. One that the rules refuse is its fault."""
        steps = self.match.steps
        try:
            self.match.submit(number, action)
        except Exception as error:
            self._refuse(number, steps, error)

    def bench(self, number: int, fault: Fault) -> None:
        """Records the fault. The seat plays the default from here on."""
        self.listeners.pop(number, None)
        self.hearers.discard(number)
        self.match.fail(replace(fault, seat=number, step=self.match.steps))

    def close(self) -> None:
        for number, seat in self.seats.items():
            try:
                seat.close()
            except Faulted as faulted:
                if number not in self.match.benched:
                    self.bench(number, faulted.fault)

    def _refuse(self, number: int, steps: int, error: Exception) -> None:
        """The action that it made after so many steps has raised this error."""
        match = self.match
        if match.steps != steps or number not in match.waiting:
            raise error  # the action was taken, so the rules failed and not the agent
        self.bench(number, self.seats[number].refusal(match.waiting[number], error))

    def _play_with_talk(self) -> None:
        self.tell()
        while self.match.waiting:
            for number in tuple(self.match.waiting):
                self.take_turn(number)
            self.tell()

    def _tell_words(self) -> bool:
        """Gives whether a hearer made a fault."""
        has_faults = False
        news = self.match.messages[self._messages_told :]
        self._messages_told += len(news)
        for message in news:
            for number in message.heard:
                try:
                    if number in self.hearers:
                        self.seats[number].hear(self.match.game.seats[message.seat], message.text)
                except Faulted as faulted:
                    self.bench(number, faulted.fault)
                    has_faults = True
        return has_faults


def play_out(
    match: AnyMatch,
    players: Sequence[Player],
    clock: Clock | None = None,
    trace: bool = False,
    talk: bool = False,
) -> dict[int, Agent]:
    """Plays the match in this process, and gives the agents that had no fault, by seat."""
    seats = {n: LocalSeat(player, clock, n, trace) for n, player in enumerate(players)}
    try:
        RunningMatch(match, seats, talk).play()
    finally:
        deactivate()
    return {number: seat.agent for number, seat in seats.items() if number not in match.benched}
