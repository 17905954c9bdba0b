"""Derives the multiple-personality agent's table as the paper does (Talman et al., section 5)."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from higgle.agents.entries import AgentLike
from higgle.core import Value
from higgle.games.trails.agents.traits import PAPER_TYPES
from higgle.games.trails.frames import by_opponent
from higgle.reports.statistics.intervals import Estimate, estimate
from higgle.tournaments.tournament import tournament

BOARDS = {"players": 2, "dependency": ["all_dep", "one_self", "all_self"]}
"""With both orders of seating, these give every way for two players to depend on each other."""


class Matching(Value, frozen=True):
    """How each personality fares against each, and the table that follows from that."""

    scores: Mapping[str, Mapping[str, Estimate]]
    """For each opponent's type, each personality's mean score for a board against it."""

    @property
    def table(self) -> dict[str, str]:
        """The personality that scored most against each type. A tie goes to the first."""
        return {
            other: max(row, key=lambda mine: round(row[mine].mean, 9))
            for other, row in self.scores.items()
        }

    @property
    def agent(self) -> str:
        """The name of the `mp` that plays by this table."""
        entries = ",".join(f'{other}="{mine}"' for other, mine in self.table.items())
        return f"mp:table={{{entries}}}"


def derive_table(
    types: Sequence[str] = PAPER_TYPES,
    *,
    settings: Mapping[str, Any] | None = None,
    repeats: int = 10,
    **options: Any,
) -> Matching:
    """Plays every type against every type, on three new boards in each repeat.

    By default that makes the paper's 30 boards. `settings` change the boards, and other options,
    such as `seed` and `out`, go to `higgle.tournament`.
    """
    singles = {each: f"sp:type={each}" for each in types}
    return match_types(singles, settings, repeats=repeats, **options)


def match_types(
    singles: Mapping[Any, AgentLike], settings: Mapping[str, Any] | None = None, **options: Any
) -> Matching:
    """The same for any agents, one for each type."""
    settings = {**BOARDS, **(settings or {})}
    run = tournament("trails", list(singles.values()), settings=settings, **options)
    types = dict(zip(run.agents, singles, strict=True))
    pairs = by_opponent(run.measures()).with_columns(pl.col("agent", "opponent").replace(types))
    means = estimate(pairs, "score", ["opponent", "agent"])
    scores = {}
    for other in singles:
        scores[other] = {mine: means[other, mine] for mine in singles}
    return Matching(scores)
