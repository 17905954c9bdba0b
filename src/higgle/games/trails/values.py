"""What the seats of Colored Trails see, do and are told."""

from typing import Literal

from higgle.core import Briefing, Tagged, Value
from higgle.games.bundle import Bundle, Offer
from higgle.games.trails.boards.board import Board, Square
from higgle.games.trails.boards.paths import Path, best_path, best_paths

Phase = Literal["propose", "respond", "send", "over"]

MAX_IDLE_TURNS = 3
"""The turns in a row without moving that put a player out."""


class Talk(Value, frozen=True):
    """What a seat and one other have said to each other in this turn, read from the seat's side."""

    other: str
    mine: Offer | None = None
    theirs: Offer | None = None
    mine_accepted: bool = False
    theirs_accepted: bool = False

    @property
    def deal(self) -> Offer:
        """All that was agreed. Two accepted offers add up, unless they are the same exchange."""
        mine = self.mine if self.mine_accepted else None
        theirs = self.theirs if self.theirs_accepted else None
        if mine and theirs and mine != theirs:
            return Offer(mine.give + theirs.give, mine.get + theirs.get)
        return mine or theirs or NO_DEAL

    def flipped(self, seat: str) -> "Talk":
        """The same talk from the other side, where `seat` is the other."""
        mine = self.theirs.flipped() if self.theirs else None
        theirs = self.mine.flipped() if self.mine else None
        return Talk(seat, mine, theirs, self.theirs_accepted, self.mine_accepted)


NO_DEAL = Offer()


class Piece(Value, frozen=True):
    """All that everyone knows of a player."""

    seat: str
    square: Square
    idle: int = 0
    """Turns in a row without moving."""
    out: bool = False


class PublicSettings(Value, frozen=True):
    """The settings that everyone knows."""

    games: int
    max_bundle: int
    goal_score: float
    distance_cost: float
    chip_score: float

    def score(self, distance: int, chips: int) -> float:
        """What a player gets who goes out that far from the goal, with so many chips."""
        bonus = self.goal_score if distance == 0 else 0.0
        return bonus - self.distance_cost * distance + self.chip_score * chips


class View(Value, frozen=True):
    """All that a seat knows."""

    seat: str
    game: int
    """Which board of the series this is, from 1."""
    turn: int
    phase: Phase
    briefing: Briefing[Board]
    pieces: tuple[Piece, ...]
    mine: Bundle
    talks: tuple[Talk, ...]
    """One for each other player who is still in."""
    score: float
    """From the boards that I have finished."""
    terms: PublicSettings

    @property
    def board(self) -> Board:
        return self.briefing.value

    @property
    def piece(self) -> Piece:
        return self.pieces[int(self.seat[1:]) - 1]

    @property
    def others(self) -> list[str]:
        """The other players who are still in."""
        return [talk.other for talk in self.talks]

    @property
    def path(self) -> Path:
        """The path that the game moves my piece along, unless my chips change."""
        return best_path(self.briefing, self.piece.square, self.mine)

    def path_with(self, chips: Bundle) -> Path:
        """The path that I would take if I held these chips instead."""
        return best_path(self.briefing, self.piece.square, Bundle(chips))

    def paths(self, count: int = 5) -> tuple[Path, ...]:
        """My best paths: those that lack the fewest chips first, and among them the shortest."""
        return best_paths(self.briefing, self.piece.square, self.mine, count)

    @property
    def missing(self) -> Bundle:
        """What I lack for my path."""
        return self.path.missing

    @property
    def spare(self) -> Bundle:
        """What I hold beyond my path."""
        return self.path.spare

    @property
    def proposed(self) -> dict[str, Offer]:
        """What I proposed in this turn, by seat."""
        return {talk.other: talk.mine for talk in self.talks if talk.mine}

    @property
    def offers(self) -> dict[str, Offer]:
        """What was proposed to me in this turn, by seat."""
        return {talk.other: talk.theirs for talk in self.talks if talk.theirs}

    @property
    def promised(self) -> dict[str, Bundle]:
        """What I agreed to send in this turn, by seat."""
        return {other: deal.give for other, deal in self._deals if deal.give}

    @property
    def expected(self) -> dict[str, Bundle]:
        """What the others agreed to send me in this turn, by seat."""
        return {other: deal.get for other, deal in self._deals if deal.get}

    @property
    def _deals(self) -> list[tuple[str, Offer]]:
        return [
            (talk.other, talk.deal)
            for talk in self.talks
            if talk.mine_accepted or talk.theirs_accepted
        ]


# A language model is shown the actions' docstrings, so they are part of its cache keys.
class Propose(Tagged, frozen=True):
    """Pairs of a seat and the offer made to it."""

    offers: tuple[tuple[str, Offer], ...] = ()


class Respond(Tagged, frozen=True):
    """The seats whose offers are accepted. The rest are rejected."""

    accept: tuple[str, ...] = ()


class Send(Tagged, frozen=True):
    """Pairs of a seat and the chips sent to it."""

    chips: tuple[tuple[str, Bundle], ...] = ()


class Started(Tagged, frozen=True):
    """A new board. `chips` has each seat's chips, or None where the observer may not see them."""

    game: int
    briefing: Briefing[Board]
    pieces: tuple[Piece, ...]
    chips: tuple[Bundle | None, ...]


class Proposed(Tagged, frozen=True):
    """An offer between `seat` and `other`, from the side of `seat`, who made it if `by_me`."""

    seat: str
    other: str
    offer: Offer
    by_me: bool


class Answered(Tagged, frozen=True):
    """The answer to an offer between `seat` and `other`. It was given by `seat` if `by_me`."""

    seat: str
    other: str
    accepted: bool
    by_me: bool


class Settled(Tagged, frozen=True):
    """What two players said and sent to each other in a turn, from the side of `seat`.

    It comes even if they did nothing.
    """

    seat: str
    talk: Talk
    sent: Bundle
    received: Bundle

    @property
    def other(self) -> str:
        return self.talk.other

    @property
    def promised(self) -> Bundle:
        return self.talk.deal.give

    @property
    def expected(self) -> Bundle:
        return self.talk.deal.get

    def flipped(self) -> "Settled":
        """The same turn from the other side."""
        return Settled(self.talk.other, self.talk.flipped(self.seat), self.received, self.sent)


class Moved(Tagged, frozen=True):
    """The end of a turn, and the pieces that were in play. Those with `idle` above 0 stayed."""

    turn: int
    pieces: tuple[Piece, ...]


class Scored(Tagged, frozen=True):
    """A player is out. Only it is told, since its score would give its chips away."""

    seat: str
    arrived: bool
    chips: Bundle
    score: float


Action = Propose | Respond | Send
Event = Started | Proposed | Answered | Settled | Moved | Scored
