"""What is measured of each seat in each match (Talman et al., section 5)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from msgspec.structs import replace

from higgle.core import Value
from higgle.games.bundle import Bundle
from higgle.games.trails.agents.traits import STRANGER, TraitEstimate
from higgle.games.trails.boards.paths import best_path
from higgle.games.trails.rules import State, Trails
from higgle.games.trails.values import NO_DEAL, Event, Scored, Settled

KINDS = ("reciprocal", "take", "give", "idle")


class Measures(Value, frozen=True):
    """The first three fields have an entry for each board, and the other tuples for each seat."""

    game_score: tuple[float, ...]
    """What each board added to its score."""
    independent: tuple[bool, ...]
    """It began with all the chips for some path."""
    arrived: tuple[bool, ...]
    reciprocal: tuple[int, ...]
    """Turns in which chips went both ways between it and that seat."""
    take: tuple[int, ...]
    give: tuple[int, ...]
    idle: tuple[int, ...]
    proposed_reciprocal: tuple[int, ...]
    """Turns in which it proposed to that seat that chips go both ways."""
    proposed_take: tuple[int, ...]
    proposed_give: tuple[int, ...]
    proposed_idle: tuple[int, ...]
    estimate: tuple[str | None, ...]
    """That seat's personality at the end, as the paper's model estimates it from this side."""
    promises: int
    kept: int
    helpful: bool
    """It sent chips in more exchanges than it only took them in."""
    welfare: float
    """The sum of all the scores."""


def exchange_kind(give: Bundle, get: Bundle) -> str:
    """Which of `KINDS` an exchange is."""
    if give:
        return "reciprocal" if get else "give"
    return "take" if get else "idle"


def measure(game: Trails, events: Sequence[Event], state: State) -> list[Measures]:
    turns: dict[str, list[Settled]] = defaultdict(list)
    endings: dict[str, list[Scored]] = defaultdict(list)
    for event in events:
        if isinstance(event, Settled):
            turns[event.seat].append(event)
            turns[event.talk.other].append(event.flipped())
        elif isinstance(event, Scored):
            endings[event.seat].append(event)
    starts = [game.starting_position(state.seed, number) for number in range(1, state.game + 1)]
    board_scores = _board_scores(game, state, endings)
    measures = []
    for index, seat in enumerate(game.seats):
        counts = _exchange_counts(game, turns[seat])
        kept = [turn.promised <= turn.sent for turn in turns[seat] if turn.talk.deal.give]
        paths = [best_path(s.briefing, s.squares[index], s.hands[index]) for s in starts]
        measures.append(
            Measures(
                game_score=board_scores[index],
                independent=tuple(not path.missing for path in paths),
                arrived=tuple(ending.arrived for ending in endings[seat]),
                estimate=_estimated_types(game, turns[seat]),
                promises=len(kept),
                kept=sum(kept),
                helpful=sum(counts["reciprocal"]) + sum(counts["give"]) > sum(counts["take"]),
                welfare=sum(game.scores(state)),
                **counts,
            )
        )
    return measures


def _board_scores(
    game: Trails, state: State, endings: dict[str, list[Scored]]
) -> list[tuple[float, ...]]:
    """For each seat, what each board added to its score, also if a subclass changes `scores`."""
    points = []
    for seat in game.seats:
        points.append(tuple(ending.score for ending in endings[seat]))
    if game.scores(state) == state.scores:
        return points
    totals_by_board = zip(*map(accumulate, points), strict=True)
    scores_by_board = [game.scores(replace(state, scores=totals)) for totals in totals_by_board]
    gains = []
    for running in zip(*scores_by_board, strict=True):
        gains.append(tuple(after - before for before, after in pairwise((0, *running))))
    return gains


def _exchange_counts(game: Trails, turns: Sequence[Settled]) -> dict[str, tuple[int, ...]]:
    """By each field's name, how often that kind of exchange was made or proposed with each seat."""
    numbers = {seat: number for number, seat in enumerate(game.seats)}
    done = {kind: [0] * len(numbers) for kind in KINDS}
    proposed = {kind: [0] * len(numbers) for kind in KINDS}
    for turn in turns:
        offer = turn.talk.mine or NO_DEAL
        other = numbers[turn.talk.other]
        done[exchange_kind(turn.sent, turn.received)][other] += 1
        proposed[exchange_kind(offer.give, offer.get)][other] += 1
    counts = {}
    for kind in KINDS:
        counts[kind] = tuple(done[kind])
        counts[f"proposed_{kind}"] = tuple(proposed[kind])
    return counts


def _estimated_types(game: Trails, turns: Sequence[Settled]) -> tuple[str | None, ...]:
    estimates: dict[str, TraitEstimate] = {}
    for turn in turns:
        other = turn.talk.other
        estimates[other] = estimates.get(other, STRANGER).after(turn)
    return tuple(estimates[seat].type if seat in estimates else None for seat in game.seats)
