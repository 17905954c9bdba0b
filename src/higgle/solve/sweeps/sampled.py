"""A payoff table from sampled matches. It claims only what the paired differences bear out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import replace

from higgle.agents.entry import Entry
from higgle.core.chance import derive
from higgle.core.game import AnyGame
from higgle.core.values import encode, plain
from higgle.reports.display import Displayed
from higgle.reports.document import Document, Section, Table
from higgle.reports.progress import progress_bar
from higgle.reports.statistics.intervals import FEWEST, Estimate, estimate_columns, with_interval
from higgle.runtime import limits
from higgle.runtime.limits import Isolation
from higgle.solve.sampling.answers import RISK
from higgle.solve.sampling.samples import Sample, sample
from higgle.solve.sampling.workers import open_workers, places
from higgle.solve.sweeps.payoff_table import Lineup

ROWS_SHOWN = 400
MAX_MATCHES = 10_000_000
CAVEAT = "Mixed equilibria and stochastic dominance need the exact form."


class SampledSweep(Displayed):
    """What `higgle.sweep` returns with `repeats`."""

    caveat = CAVEAT

    def __init__(
        self,
        game: AnyGame,
        agents: dict[str, list[str]],
        samples: Mapping[Lineup, list[Sample]],
        seed: int,
    ) -> None:
        self.game = game
        self.seed = seed
        self.agents = agents
        self.repeats = len(next(iter(samples.values())))
        self._faults = {
            lineup: sum(bool(each.faults) for each in played) / self.repeats
            for lineup, played in samples.items()
        }
        self._scores: list[dict[Lineup, Estimate]] = []
        for seat in range(len(agents)):
            columns = [[each.scores[seat] for each in played] for played in samples.values()]
            self._scores.append(dict(zip(samples, estimate_columns(columns), strict=True)))

    @property
    def payoffs(self) -> pl.DataFrame:
        """A row for each line-up: each seat's agent, and its mean score with the interval."""
        rows = []
        for row in self._rows():
            names = {"agents": "agent", "scores": "score", "low": "low", "high": "high"}
            cells = {
                f"{seat}_{names[key]}": row[key][seat] for key in names for seat in self.agents
            }
            rows.append(cells | {"fault": row["fault"]})
        return pl.DataFrame(rows)

    @cached_property
    def strictly_dominant(self) -> dict[str, list[str]]:
        """For each seat, the agent that is shown to outscore all others against every opponent."""
        return self._in_every_lineup(self._is_shown_best)

    @cached_property
    def dominant(self) -> dict[str, list[str]]:
        """The same as `strictly_dominant`, since no sample can show a tie."""
        return self.strictly_dominant

    @cached_property
    def possibly_dominant(self) -> dict[str, list[str]]:
        """For each seat, the agents that no other is shown to outscore against any opponent."""
        return self._in_every_lineup(self._may_be_best)

    @cached_property
    def equilibria(self) -> list[dict[str, dict[str, float]]]:
        """The line-ups in which every seat is shown to lose by changing its agent."""
        return self._in_every_seat(self._is_shown_best)

    @cached_property
    def possible_equilibria(self) -> list[dict[str, dict[str, float]]]:
        """The line-ups in which no seat is shown to gain by changing its agent."""
        return self._in_every_seat(self._may_be_best)

    def to_json(self) -> dict[str, Any]:
        findings = ["dominant", "strictly_dominant", "possibly_dominant"]
        findings += ["equilibria", "possible_equilibria", "caveat"]
        return {
            "game": self.game.name,
            "agents": self.agents,
            "settings": plain(self.game),
            "exact": False,
            "seed": self.seed,
            "repeats": self.repeats,
            "payoffs": list(self._rows()),
            **{name: getattr(self, name) for name in findings},
        }

    def report(self, to: str | PathLike[str] | None = None) -> Path:
        """Writes the HTML report, by default into a folder of its own under runs/."""
        key = derive(encode(self.game), self.agents, self.repeats) % 16**8
        default = Path("runs", f"sweep-{self.game.name}-{key:08x}", "report.html")
        return self.document().save(to or default)

    def document(self) -> Document:
        about = f"Each line-up played {self.repeats:,} matches. The brackets are 95% intervals."
        if len(self._faults) > ROWS_SHOWN:
            about += f" These are the first {ROWS_SHOWN} line-ups, and --json has them all."
        findings = [self._dominance(seat) for seat, names in self.agents.items() if names[1:]]
        undecided = [each for each in self.possible_equilibria if each not in self.equilibria]
        findings += [
            f"Shown to be equilibria: {_lineups_in_words(self.equilibria)}.",
            f"Too close to tell whether they are: {_lineups_in_words(undecided)}.",
            CAVEAT,
        ]
        sections = [Section("", [about, self._table()]), Section("What that shows", findings)]
        return Document(f"{self.game.name}: a sampled payoff table", sections)

    def _table(self) -> Table:
        rows = []
        for lineup in list(self._faults)[:ROWS_SHOWN]:
            cells = [with_interval(by_lineup[lineup]) for by_lineup in self._scores]
            rows.append([*self._names(lineup).values(), *cells, f"{self._faults[lineup]:.0%}"])
        columns = [*self.agents, *(f"Score of {seat}" for seat in self.agents), "Faults"]
        return Table(columns, rows, len(self.agents))

    def _dominance(self, seat: str) -> str:
        if self.dominant[seat]:
            return f"As {seat}, {self.dominant[seat][0]} is shown to be dominant."
        if self.possibly_dominant[seat]:
            names = ", ".join(self.possibly_dominant[seat])
            return f"As {seat}, no agent is shown to be dominant, but these may be: {names}."
        return f"As {seat}, no agent is dominant."

    def _rows(self) -> Iterator[dict[str, Any]]:
        for lineup, fault in self._faults.items():
            found = dict(zip(self.agents, (each[lineup] for each in self._scores), strict=True))
            yield {
                "agents": self._names(lineup),
                "scores": {seat: each.mean for seat, each in found.items()},
                "low": {seat: each.low for seat, each in found.items()},
                "high": {seat: each.high for seat, each in found.items()},
                "fault": fault,
            }

    def _names(self, lineup: Lineup) -> dict[str, str]:
        return {seat: self.agents[seat][n] for seat, n in zip(self.agents, lineup, strict=True)}

    def _leads(self, lineup: Lineup, seat: int) -> Iterator[Estimate]:
        """By how much the seat's agent outscores each other agent in its place."""
        scores = self._scores[seat]
        for other in range(len(self.agents[self.game.seats[seat]])):
            if other != lineup[seat]:
                yield scores[lineup] - scores[(*lineup[:seat], other, *lineup[seat + 1 :])]

    def _is_shown_best(self, lineup: Lineup, seat: int) -> bool:
        """A claim needs every one of its tests to pass, so they need no adjustment."""
        return all(lead.mean > 0 and lead.p < RISK for lead in self._leads(lineup, seat))

    def _may_be_best(self, lineup: Lineup, seat: int) -> bool:
        """One test is enough to rule a claim out, so all that bear on it share the risk."""
        tests = max(len(self._faults), sum(map(len, self.agents.values())))
        return not any(
            lead.mean < 0 and lead.p < RISK / tests for lead in self._leads(lineup, seat)
        )

    def _in_every_lineup(self, holds: Callable[[Lineup, int], bool]) -> dict[str, list[str]]:
        return {
            name: [
                agent
                for place, agent in enumerate(agents)
                if all(holds(lineup, seat) for lineup in self._faults if lineup[seat] == place)
            ]
            for seat, (name, agents) in enumerate(self.agents.items())
        }

    def _in_every_seat(
        self, holds: Callable[[Lineup, int], bool]
    ) -> list[dict[str, dict[str, float]]]:
        return [
            {seat: {agent: 1.0} for seat, agent in self._names(lineup).items()}
            for lineup in self._faults
            if all(holds(lineup, seat) for seat in range(len(lineup)))
        ]


def sampled_sweep(
    game: AnyGame,
    by_seat: Sequence[Sequence[Entry]],
    repeats: int,
    seed: int,
    jobs: int | None,
    time_limit: float,
    isolate: bool | Isolation,
    progress: bool,
) -> SampledSweep:
    """All agents have one alias, so every line-up meets the same draws."""
    lineups = list(np.ndindex(*map(len, by_seat)))
    limits.within("the repeats", repeats, FEWEST, MAX_MATCHES)
    limits.within("the number of matches", len(lineups) * repeats, 1, MAX_MATCHES)
    entries = [replace(each, alias="sweep", optional=False) for seat in by_seat for each in seat]
    samples = {}
    with (
        open_workers(game, entries, seed, jobs, time_limit, isolate) as pool,
        progress_bar("Matches", len(lineups) * repeats, shown=progress) as advance,
    ):
        for lineup in lineups:
            seated = [agents[n] for agents, n in zip(by_seat, lineup, strict=True)]
            samples[lineup] = sample(pool, places(pool.job, seated), range(repeats), (), advance)
    names = [[entry.name for entry in agents] for agents in by_seat]
    return SampledSweep(game, dict(zip(game.seats, names, strict=True)), samples, seed)


def _lineups_in_words(profiles: Sequence[Mapping[str, Mapping[str, float]]]) -> str:
    lineups = [" against ".join(next(iter(mix)) for mix in each.values()) for each in profiles]
    more = f"; and {len(lineups) - 10:,} more" if len(lineups) > 10 else ""
    return "; ".join(lineups[:10]) + more or "none"
