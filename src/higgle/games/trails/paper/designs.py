"""The paper's designs (Talman et al., section 5) as tournaments, and their results."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from msgspec.structs import astuple

from higgle.agents.entries import AgentLike
from higgle.core import Match, Value
from higgle.games.trails.agents import HELD_OUT, HELPFUL, SINGLES, STAND_INS
from higgle.games.trails.agents.more_stand_ins import HELD_OUT_HELPFUL
from higgle.games.trails.agents.personality import SinglePersonality
from higgle.games.trails.agents.traits import is_helpful
from higgle.games.trails.frames import by_board, by_opponent
from higgle.reports.claims import Effort
from higgle.reports.run import Run
from higgle.reports.statistics.intervals import Estimate, estimate
from higgle.tournaments.tournament import tournament

ORDERS = (("one_self", "all_dep"), ("all_dep", "one_self"))
"""Half of all series begin with each kind of board."""

LINEUPS = 28
"""Each of seven types and seven stand-ins takes each of four seats equally often."""

REPEATS = {"three": 30, "six": 15, "two": 10, "identify": 25}
"""For each order of boards. The first makes 2 x 30 x 28 = 1,680 series."""

CLASSES = ("mp", "helpful stand-ins", "unhelpful stand-ins", "helpful sp", "unhelpful sp")


class Players(Value, frozen=True):
    """Who plays the designs."""

    name: str
    mp: str
    singles: tuple[str, ...]
    stand_ins: tuple[str, ...]


_CALIBRATED_SINGLES = tuple(f"{name},calibrated=true" for name in SINGLES)
_MODEL_ALONE = "mp:calibrated=true,probes=false"

PAPER = Players("paper", "mp", SINGLES, STAND_INS)
CALIBRATED = Players("calibrated", _MODEL_ALONE, _CALIBRATED_SINGLES, HELD_OUT)
EXTENDED = Players("extended", "mp:calibrated=true", _CALIBRATED_SINGLES, HELD_OUT)


class DesignResults(Value, frozen=True):
    """The rows of `by_board` and `by_opponent`, where no name tells of calibration.

    Agents also have a `class`, a `family` (mp, sp or stand-ins), and a `side` (mp, helpful or
    unhelpful). An opponent's begin with `their_`.
    """

    boards: pl.DataFrame
    pairs: pl.DataFrame
    series: int

    def scores(self, *by: str, **only: object) -> dict[Any, Estimate]:
        """Mean scores for a board, grouped by some columns, among the rows with certain values."""
        return _means(self.boards, "score", by, only)

    def dealings(self, column: str, *by: str, **only: object) -> dict[Any, Estimate]:
        """The same for any column of the rows by opponent."""
        return _means(self.pairs, column, by, only)

    def of_mp(self, column: str) -> dict[Any, Estimate]:
        """A mean over the dealings of mp, with the helpful and with the unhelpful."""
        return self.dealings(column, "their_side", agent="mp")


class Results(Value, frozen=True):
    """The results of the five designs."""

    three: DesignResults
    """Four players on three boards."""
    six: DesignResults
    """Four players on six boards."""
    two: DesignResults
    """Two players on three boards."""
    without: DesignResults
    """The same with no mp: every pair of the other agents."""
    identified: DesignResults
    """HH against each type, to see how well it estimates them."""


def play_all(effort: Effort, players: Players) -> Results:
    """Any players meet the same boards and line-ups."""
    name, mp, singles, stand_ins = astuple(players)
    return Results(
        three=series_of_three(effort, players),
        six=_play(effort, "six", [1, mp, 3, singles], name, games=6),
        two=_play(effort, "two", [1, mp, 1, singles, stand_ins], name, players=2),
        without=_play(effort, "two", [singles, stand_ins], f"{name}-without-mp", players=2),
        identified=_play(effort, "identify", [1, singles[-1], 1, singles], name, players=2),
    )


def series_of_three(effort: Effort, players: Players) -> DesignResults:
    agents: list[AgentLike] = [1, players.mp, 2, players.singles, 1, players.stand_ins]
    return _play(effort, "three", agents, players.name)


def _play(
    effort: Effort, design: str, agents: Sequence[AgentLike], name: str, **settings: int
) -> DesignResults:
    halves = []
    series = 0
    for half, order in enumerate(ORDERS[:1] if effort.quick else ORDERS):
        run = tournament(
            "trails:series",
            *agents,
            settings={"dependency": order, **settings},
            repeats=2 if effort.quick else REPEATS[design],
            lineups=LINEUPS,
            **options(effort, f"{design}-{name}-{half + 1}", half),
        )
        measures = run.measures()
        if design == "identify" and name != PAPER.name:
            measures = _as_the_calibrated_hh_estimates(run, measures)
        mp = pl.col("agent").str.replace("^mp.*", "mp").str.replace(",calibrated=true", "")
        halves.append(
            measures.with_columns(pl.col("match") + series, pl.col("repeat") * 2 + half, mp)
        )
        series += run.matches
    measures = pl.concat(halves)
    pairs = by_opponent(measures).with_columns(
        **_labels("agent", ""), **_labels("opponent", "their_")
    )
    pairs = pairs.with_columns(
        welfare=pl.col("score") + pl.col("their_score"),
        wrong=pl.col("estimate") != pl.col("opponent").str.tail(2),
        no_promise=pl.col("their_promises") == 0,
        sent=pl.col("give") + pl.col("reciprocal"),
    )
    return DesignResults(by_board(measures).with_columns(**_labels("agent", "")), pairs, series)


def _as_the_calibrated_hh_estimates(run: Run, measures: pl.DataFrame) -> pl.DataFrame:
    """The measures of a two-player run hold the estimates that an uncalibrated agent makes."""
    types = []
    for number in range(run.matches):
        match = Match.replay(run.replay(number).record)
        for seat, other in enumerate(("p2", "p1")):
            observer = SinglePersonality("HH", calibrated=True)
            for event in match.history(seat):
                observer.observe(event)
            types.append(observer.estimate(other).type)
    return measures.with_columns(estimate_1=pl.Series(types), estimate_2=pl.Series(types))


def _means(
    rows: pl.DataFrame, column: str, by: Sequence[str], only: dict[str, object]
) -> dict[Any, Estimate]:
    # The two orders of boards are fixed halves of a design, so their gap is no part of the error.
    rows = rows.filter(True, **only).with_columns(half=pl.col("repeat") % 2)
    return estimate(rows, column, by, "half")


def options(effort: Effort, folder: str, stream: int) -> dict[str, Any]:
    """For a tournament. Those of one `stream` are played on the same boards."""
    seed = 3 * effort.seed + stream
    return {
        "seed": seed,
        "jobs": effort.jobs,
        "out": effort.folder / folder,
        "progress": effort.progress,
    }


def _labels(column: str, prefix: str) -> dict[str, pl.Expr]:
    """The family, side and class of the agent that this column names."""
    helpful = [*HELPFUL, *HELD_OUT_HELPFUL, *(name for name in SINGLES if is_helpful(name[-2:]))]
    families, sides, classes = {"mp": "mp"}, {"mp": "mp"}, {"mp": "mp"}
    for name in (*SINGLES, *STAND_INS, *HELD_OUT):
        families[name] = "sp" if name in SINGLES else "stand-ins"
        sides[name] = "helpful" if name in helpful else "unhelpful"
        classes[name] = f"{sides[name]} {families[name]}"
    labels = {"family": families, "side": sides, "class": classes}
    return {prefix + label: pl.col(column).replace_strict(names) for label, names in labels.items()}
