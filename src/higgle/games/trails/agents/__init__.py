"""The built-in agents: the paper's two, and stand-ins for its peer-designed agents."""

from higgle.games.trails.agents.more_stand_ins import (
    FOR_TUNING,
    HELD_OUT_HELPFUL,
    HELD_OUT_UNHELPFUL,
)
from higgle.games.trails.agents.personality import MultiplePersonality, SinglePersonality
from higgle.games.trails.agents.stand_ins import (
    HELPFUL,
    UNHELPFUL,
    Barterer,
    Beggar,
    Grudger,
    Hermit,
    Merchant,
    Peer,
    Samaritan,
    Swindler,
)
from higgle.games.trails.agents.traits import PAPER_TYPES
from higgle.games.trails.traveller import Traveller

__all__ = [
    "AGENTS",
    "FIELD",
    "HELD_OUT",
    "HELPFUL",
    "SINGLES",
    "STAND_INS",
    "UNHELPFUL",
    "Barterer",
    "Beggar",
    "Grudger",
    "Hermit",
    "Merchant",
    "MultiplePersonality",
    "Peer",
    "Samaritan",
    "SinglePersonality",
    "Swindler",
]

AGENTS: dict[str, type[Traveller]] = {
    "mp": MultiplePersonality,
    "sp": SinglePersonality,
    **HELPFUL,
    **UNHELPFUL,
    "peer": Peer,
    **FOR_TUNING,
    **HELD_OUT_HELPFUL,
    **HELD_OUT_UNHELPFUL,
}

SINGLES = tuple(f"sp:type={personality}" for personality in PAPER_TYPES)
STAND_INS = (*HELPFUL, *UNHELPFUL)
HELD_OUT = (*HELD_OUT_HELPFUL, *HELD_OUT_UNHELPFUL)
FIELD = ("mp", *SINGLES, *STAND_INS)
