"""All that the paper leaves open about a personality agent, and the values that fill it."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from higgle.core import Value
from higgle.core.values import decode

Personality = Literal["LL", "LM", "LH", "ML", "MM", "MH", "HL", "HM", "HH"]
"""The level of cooperation, then of reliability."""

Evidence = Literal["turns", "proposals", "dealings"]

Grades = tuple[int, int, int]
"""The chips given beyond those got, toward a player of low, medium and high cooperation."""


class Choices(Value, frozen=True):
    """The defaults are those of `mp` and `sp` without `calibrated`."""

    first_cooperation: float = 0.45
    first_reliability: float = 0.6
    first_weight: float = 1.0
    """The estimate of a stranger, and the number of observations that it counts as."""
    discount: float = 0.9
    evidence: Evidence = "turns"
    """What shows cooperation: every turn, only proposals, or proposals and answers."""

    buying: Grades = (-1, 0, 1)
    selling: Grades = (-1, 0, 1)
    """The cooperation-dependent proposals of a dependent and of an independent player."""
    accepting: Grades = (-1, 0, 1)
    need: int = 0
    """How many more chips an offer counts as, if it brings me nearer to a full path."""

    asks_for_all: bool = False
    """It tries to get all its missing chips in one exchange, before it asks for them singly."""
    detours: bool = False
    """It also asks for colours that would complete another path."""
    begs: bool = True
    """A selfish proposal is as selfish as can be. Otherwise it asks for just one chip more."""
    begins: bool = True
    """When it lacks nothing, it may offer chips that nobody has asked for."""

    keeping: float = 0.6
    """The probability that medium reliability keeps a promise to a stranger."""

    w1: float = 4.0
    w2: float = 4.0
    w4: float = 1.5
    w4_low: float = 0.25
    """The utility's weights, in units of w3. The paper gives the low level a lower w4."""
    goal: float = 8.0
    """The paper's RGwt, in goal scores."""


PRINTED = Choices()


class Calibration(Value, frozen=True):
    """What `higgle calibrate` finds."""

    seed: int
    budget: int
    """The matches that each agent was tuned on."""
    choices: Mapping[str, Choices]
    """Those of `mp`, and those of each single personality."""
    table: Mapping[Personality, Personality]


@cache
def calibration() -> Calibration:
    found: Calibration = decode((files(__package__) / "calibrated.json").read_bytes(), Calibration)
    return found
