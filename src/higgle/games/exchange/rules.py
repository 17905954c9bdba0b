"""The rules of the exchange game (Manistersky, Lin and Kraus, section 3.1)."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import prod
from reprlib import repr as brief
from typing import Annotated

from msgspec import Meta

from higgle.core import Chance, Game, IllegalMove, Value, suggest
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.exchange.presets import PRESETS
from higgle.games.exchange.values import (
    Action,
    Answered,
    Event,
    Phase,
    Propose,
    Proposed,
    Respond,
    Send,
    Settled,
    View,
)

MAX_RESOURCES = 100_000
MAX_KINDS = 200
MAX_NAME = 60

MAX_SPLITS = 20_000
"""How many ways to share out the resources are tried, to find the best total of a variant."""

Points = Annotated[float, Meta(ge=0, le=1e9)]


class Side(Value, frozen=True):
    """What a seat starts with, and what it wants to end with."""

    holds: Bundle
    goal: Bundle

    def __post_init__(self) -> None:
        if not (_within_limits(self.holds) and _within_limits(self.goal)):
            raise ValueError(f"a seat's holdings and goal {_LIMITS}")


class State(Value, frozen=True):
    round: int
    phase: Phase
    proposer: int
    holdings: tuple[Bundle, Bundle]
    offer: Offer | None = None
    """From the proposer's side."""


class Exchange(Game[State, View, Action, Event], frozen=True):
    """Two traders swap resources toward their goals, on promises that nobody enforces."""

    name = "exchange"
    presets = PRESETS

    traders: dict[str, Side]
    rounds: Annotated[int, Meta(ge=1, le=100_000)] = 10
    first: str | None = None
    hidden: bool = False
    resource_score: Points = 10.0
    goal_score: Points = 200.0

    def __post_init__(self) -> None:
        if len(self.traders) != 2:
            names = ", ".join(self.traders) or "none"
            raise ValueError(f'"traders" must hold two seats, but it has: {names}')
        if self.first is not None and self.first not in self.traders:
            raise ValueError(
                f'"first" names no seat: "{self.first}". {suggest(self.first, self.traders)}'
            )

    @cached_property
    def seats(self) -> tuple[str, ...]:
        return tuple(self.traders)

    @cached_property
    def sides(self) -> tuple[Side, ...]:
        return tuple(self.traders.values())

    def start(self, chance: Chance) -> State:
        proposer = chance.integer(0, 1) if self.first is None else self.seats.index(self.first)
        return State(1, "propose", proposer, (self.sides[0].holds, self.sides[1].holds))

    def movers(self, state: State) -> tuple[int, ...]:
        match state.phase:
            case "send":
                return (0, 1)
            case "propose":
                return (state.proposer,)
            case "respond":
                return (1 - state.proposer,)
        return ()

    def view(self, state: State, seat: int) -> View:
        sides = self.sides
        offer = state.offer
        return View(
            self.seats[seat],
            state.round,
            self.rounds,
            state.phase,
            state.holdings[seat],
            sides[seat].goal,
            None if self.hidden else state.holdings[1 - seat],
            None if self.hidden else sides[1 - seat].goal,
            offer.flipped() if offer and seat != state.proposer else offer,
            self.resource_score,
            self.goal_score,
        )

    def check(self, view: View, action: object) -> None:
        if view.phase == "send" and type(action) is Send and type(action.resources) is Bundle:
            if not action.resources <= view.mine:
                lack = _lack(action.resources, view.mine, view, "it")
                raise IllegalMove(f"{lack} Send at most view.mine.")
        elif view.phase == "propose" and type(action) is Propose:
            if action.offer is not None:
                _check_offer(view, action.offer)
        elif not (
            view.phase == "respond" and type(action) is Respond and type(action.accept) is bool
        ):
            raise IllegalMove(
                f"{brief(action)} in round {view.round}, when it had to {view.phase}."
            )

    def default(self, view: View) -> Action:
        match view.phase:
            case "propose":
                return Propose()
            case "send":
                return Send()
        return Respond()

    def actions(self, view: View) -> Iterator[Action]:
        match view.phase:
            case "propose":
                yield Propose()
                askable = view.goal if view.theirs is None else view.theirs
                for give in view.mine.parts():
                    for get in askable.parts():
                        yield Propose(Offer(give, get))
            case "respond":
                yield from (Respond(False), Respond(True))
            case "send":
                yield from map(Send, view.mine.parts())

    @property
    def unlisted(self) -> str | None:
        return "offers that ask for something outside the proposer's goal" if self.hidden else None

    def step(
        self, state: State, actions: tuple[Action, ...], chance: Chance
    ) -> tuple[State, tuple[Event, ...]]:
        action = actions[0]
        if isinstance(action, Propose):
            phase: Phase = "respond" if action.offer else "send"
            after = State(state.round, phase, state.proposer, state.holdings, action.offer)
            return after, (Proposed(action.offer, True, state.round, state.proposer),)
        if isinstance(action, Respond):
            deal = state.offer if action.accept else None
            after = State(state.round, "send", state.proposer, state.holdings, deal)
            return after, (Answered(action.accept, True, state.round, 1 - state.proposer),)
        other = actions[1]
        assert isinstance(other, Send)
        return self._settle(state, action.resources, other.resources)

    def _settle(
        self, state: State, sent: Bundle, received: Bundle
    ) -> tuple[State, tuple[Event, ...]]:
        """Ends the round, in which seat 0 has sent and received these."""
        holdings = state.holdings
        if sent or received:
            holdings = (holdings[0] - sent + received, holdings[1] - received + sent)
        deal = state.offer
        if deal is None:
            settled = Settled(NOTHING, sent, NOTHING, received, False, state.round, 0)
        else:
            deal = deal.flipped() if state.proposer == 1 else deal
            settled = Settled(deal.give, sent, deal.get, received, True, state.round, 0)
        if state.round == self.rounds:
            return State(state.round, "over", 0, holdings), (settled,)
        return State(state.round + 1, "propose", 1 - state.proposer, holdings), (settled,)

    def seen_by(self, event: Event, seat: int) -> Event:
        if seat == event.seat:
            return event
        if isinstance(event, Settled):
            return Settled(
                event.expected,
                event.received,
                event.promised,
                event.sent,
                event.agreed,
                event.round,
                seat,
            )
        if isinstance(event, Proposed):
            offer = event.offer.flipped() if event.offer else None
            return Proposed(offer, not event.by_me, event.round, seat)
        return Answered(event.accepted, not event.by_me, event.round, seat)

    def audience(self, event: Event) -> Iterable[int]:
        return (0, 1)

    def scores(self, state: State) -> tuple[float, ...]:
        return (self.score(0, state.holdings[0]), self.score(1, state.holdings[1]))

    def score(self, seat: int, holdings: Bundle) -> float:
        bonus = self.goal_score if self.sides[seat].goal <= holdings else 0
        return holdings.total() * self.resource_score + bonus

    def scores_if_holding(self, first: Bundle, second: Bundle) -> tuple[float, ...]:
        """What `scores` gives if the two seats end with these holdings."""
        return self.scores(State(self.rounds, "over", 0, (first, second)))

    @property
    def has_own_scoring(self) -> bool:
        """Whether this is a subclass that changes how holdings are scored."""
        kind = type(self)
        return kind.scores is not Exchange.scores or kind.score is not Exchange.score

    @cached_property
    def best_total(self) -> float | None:
        """The most that the two scores can total. None if that would take too long to find."""
        one, two = self.sides
        everything = one.holds + two.holds
        splits: Iterable[Bundle]
        if not self.has_own_scoring:
            # Only the goals change the total, so it is enough to give either seat its goal first.
            splits = (one.goal & everything, everything - two.goal)
        elif prod(count + 1 for count in everything.values()) <= MAX_SPLITS:
            splits = everything.parts()
        else:
            return None
        return max(sum(self.scores_if_holding(part, everything - part)) for part in splits)


def _check_offer(view: View, offer: object) -> None:
    if type(offer) is not Offer:
        raise IllegalMove(
            f"{brief(offer)} in round {view.round}. "
            "Return Offer(give=..., get=...), or None to pass."
        )
    if not offer.give <= view.mine:
        raise IllegalMove(
            f"an offer to give {_lack(offer.give, view.mine, view, 'it')} Give at most view.mine."
        )
    if view.theirs is None:
        if not _within_limits(offer.get):
            raise IllegalMove(
                f"an offer that asks too much in round {view.round}: a bundle {_LIMITS}"
            )
    elif not offer.get <= view.theirs:
        lack = _lack(offer.get, view.theirs, view, "the other")
        raise IllegalMove(f"an offer to get {lack} Ask for at most view.theirs.")


def _lack(wanted: Bundle, held: Bundle, view: View, holder: str) -> str:
    name = next(iter(wanted - held))
    has = f"only {held[name]}" if held[name] else "none"
    return f"{wanted[name]} {name} in round {view.round}, but {holder} holds {has}."


def _within_limits(bundle: Bundle) -> bool:
    named = all(0 < len(name) <= MAX_NAME and name.isprintable() for name in bundle)
    return named and len(bundle) <= MAX_KINDS and bundle.total() <= MAX_RESOURCES


_LIMITS = (
    f"may have up to {MAX_RESOURCES:,} resources of {MAX_KINDS} kinds, "
    f"with names of 1 to {MAX_NAME} letters."
)
