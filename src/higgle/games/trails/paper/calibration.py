"""Sets what the paper leaves open, by its own procedure (Talman et al., sections 4 and 5).

1. Each single personality is tuned for its own score against `TuningPeer`.
2. The paper's seven play each other on two-player boards, and each type is matched with the
   personality that scored most against it.
3. With that table, mp is tuned for its own score, with the budget that each of them had.

No step meets a held-out stand-in, or a board that the reproduction plays on.
"""

from pathlib import Path
from typing import Any

import msgspec

from higgle.core.chance import derive
from higgle.core.values import convert, encode, plain
from higgle.games.trails.agents.choices import Calibration, Choices
from higgle.games.trails.agents.traits import PAPER_TYPES, TYPES
from higgle.games.trails.matching import match_types
from higgle.games.trails.paper.variants import TUNING_PEER, VARIANT, in_a_row, variant
from higgle.tournaments.tuning.tune import tune

MATCHES_PER_MATCHING_REPEAT = 200
"""The table's tournament has a repeat, of three boards, for each so many matches of the budget."""

SPACE: dict[str, list[Any]] = {
    "first_cooperation": [0.15, 0.35, 0.45, 0.55, 0.8],
    "first_reliability": [0.45, 0.6, 0.9],
    "first_weight": [0.5, 1, 2, 4, 8],
    "discount": [0.6, 0.9, 1.0],
    "evidence": ["turns", "proposals", "dealings"],
    "buying": [[-1, 0, 0], [-1, 0, 1], [0, 0, 1], [0, 1, 1], [1, 1, 2]],
    "selling": [[-2, -1, -1], [-1, -1, 0], [-1, 0, 1], [0, 1, 1]],
    "accepting": [[-1, 0, 0], [-1, 0, 1], [0, 1, 1]],
    "need": [0, 1, 3],
    "asks_for_all": [False, True],
    "detours": [False, True],
    "begs": [False, True],
    "begins": [False, True],
    "keeping": [0.6, 0.7, 0.79],
    "w1": [1, 4],
    "w2": [1, 4],
    "w4": [0.3, 0.8, 1.5],
    "w4_low": [0.05, 0.25],
    "goal": [2, 8],
}
"""Every list has the uncalibrated value. Grades rise with cooperation, as Table 1 requires."""


def calibrate(
    folder: Path, seed: int, budget: int, jobs: int | None, progress: bool
) -> tuple[Calibration, dict[str, float]]:
    """The values, and each agent's score with them. A second call resumes from the folder."""
    shared: dict[str, Any] = {
        "seed": derive(seed, "calibration") % 2**62,
        "jobs": jobs,
        "progress": progress,
    }
    choices = {}
    scores = {}

    def tune_as(name: str, plays: str) -> None:
        tuning = tune(
            "trails:series",
            f'{VARIANT}:plays="{plays}"',
            against=TUNING_PEER,
            parameters=SPACE,
            budget=budget,
            out=folder / f"{name}-{budget}",
            **shared,
        )
        choices[name] = convert({each: tuning.parameters[each] for each in SPACE}, Choices)
        scores[name] = tuning.mean

    for each in TYPES:
        tune_as(each, each)
    singles = {each: variant(each, choices[each]) for each in PAPER_TYPES}
    repeats = max(2, budget // MATCHES_PER_MATCHING_REPEAT)
    matching = match_types(singles, repeats=repeats, out=folder / f"matching-{budget}", **shared)
    tune_as("mp", in_a_row(matching.table))
    found = {"seed": seed, "budget": budget, "choices": choices, "table": matching.table}
    return convert(plain(found), Calibration), scores


def as_json(calibration: Calibration) -> bytes:
    return msgspec.json.format(encode(calibration), indent=1) + b"\n"
