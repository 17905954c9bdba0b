"""The agents that only the calibration and the reproduction play. They load nothing heavy."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from higgle.agents.grids import with_parameters
from higgle.core import Chance
from higgle.core.values import decode, encode, plain
from higgle.games.trails.agents.choices import Choices, Personality
from higgle.games.trails.agents.more_stand_ins import FOR_TUNING
from higgle.games.trails.agents.personality import PersonalityAgent, SinglePersonality
from higgle.games.trails.agents.stand_ins import HELPFUL, UNHELPFUL, Peer
from higgle.games.trails.agents.traits import TYPES
from higgle.games.trails.traveller import Traveller

VARIANT = f"{__name__}::Variant"
TUNING_PEER = f"{__name__}::TuningPeer"

TUNING_STAND_INS: dict[str, type[Traveller]] = {**HELPFUL, **UNHELPFUL, **FOR_TUNING}
TUNING_TYPES: tuple[Personality, ...] = ("LM", "MM", "HH")


class TuningPeer(Peer):
    """One of the twelve opponents that agents are tuned against, drawn afresh for each match."""

    def draw(self, chance: Chance) -> Traveller:
        singles = [SinglePersonality(each) for each in TUNING_TYPES]
        return chance.choice([*singles, *(agent() for agent in TUNING_STAND_INS.values())])


class Variant(PersonalityAgent):
    """The paper's model with any `Choices`, which are its other parameters.

    `plays` is one personality, or nine with spaces between: one for each type, from LL to HH.
    """

    def __init__(self, plays: str, **values: Any) -> None:
        self.plays = plays.split()
        self._choices = _choices(encode(values))

    @property
    def choices(self) -> Choices:
        return self._choices

    def personality(self, other: str) -> str:
        return self.plays[TYPES.index(self.estimate(other).type) % len(self.plays)]


@cache
def _choices(values: bytes) -> Choices:
    choices: Choices = decode(values, Choices)
    return choices


def variant(plays: str, choices: Choices) -> str:
    """The name of the `Variant` with these choices."""
    values = {"plays": plays, **plain(choices)}
    return with_parameters(VARIANT, {name: encode(each).decode() for name, each in values.items()})


def in_a_row(table: Mapping[Any, str]) -> str:
    """A matching table as a `Variant` takes it."""
    return " ".join(table.get(each, "LL") for each in TYPES)
