"""Cooperation and reliability, and their estimates (Talman et al., section 4)."""

from bisect import bisect
from typing import cast, get_args

from msgspec.structs import replace

from higgle.core import Value
from higgle.games.trails.agents.choices import PRINTED, Choices, Evidence, Personality
from higgle.games.trails.values import Settled

TYPES: tuple[Personality, ...] = get_args(Personality)
PAPER_TYPES: tuple[Personality, ...] = ("LL", "LM", "LH", "MM", "MH", "HM", "HH")

COOPERATION_BANDS = (0.3, 0.6)
RELIABILITY_BANDS = (0.4, 0.8)
"""Where the medium and the high level begin."""

COOPERATION = {"L": 0.15, "M": 0.45, "H": 0.8}
RELIABILITY = {"L": 0.2, "M": 0.6, "H": 0.9}
"""The middle of each band, which stands for an agent's own trait."""


class DiscountedMean(Value, frozen=True):
    """A mean in which each observation counts `discount` times as much as the next."""

    mean: float
    weight: float = 1.0
    """The sum of the discounts. The paper divides by their number, which drives a mean to zero."""

    def after(self, observed: float, discount: float) -> "DiscountedMean":
        past = self.weight * discount
        return DiscountedMean((self.mean * past + observed) / (past + 1), past + 1)


class TraitEstimate(Value, frozen=True):
    """One player's estimate of another."""

    cooperation: DiscountedMean
    reliability: DiscountedMean

    @property
    def type(self) -> Personality:
        """The bands that the two estimates fall in."""
        cooperation = "LMH"[bisect(COOPERATION_BANDS, self.cooperation.mean)]
        reliability = "LMH"[bisect(RELIABILITY_BANDS, self.reliability.mean)]
        return cast(Personality, cooperation + reliability)

    def after(
        self, turn: Settled, discount: float = PRINTED.discount, evidence: Evidence = "turns"
    ) -> "TraitEstimate":
        """The estimate after one more turn.

        Cooperation is whether the other proposed to give me chips, or with the evidence of
        "dealings", proposed or agreed to. Only a turn with a promise shows reliability.
        """
        talk = turn.talk
        cooperation = self.cooperation
        reliability = self.reliability
        expected = talk.deal.get
        offered = bool(talk.theirs and talk.theirs.get)
        if evidence == "turns" or (evidence == "proposals" and talk.theirs):
            cooperation = cooperation.after(offered, discount)
        elif evidence == "dealings" and (talk.theirs or talk.mine):
            cooperation = cooperation.after(offered or bool(expected), discount)
        if expected:
            reliability = reliability.after(expected <= turn.received, discount)
        return TraitEstimate(cooperation, reliability)


def first_estimate(choices: Choices) -> TraitEstimate:
    return TraitEstimate(
        DiscountedMean(choices.first_cooperation, choices.first_weight),
        DiscountedMean(choices.first_reliability, choices.first_weight),
    )


STRANGER = first_estimate(PRINTED)


class Reaction(Value, frozen=True):
    """How another player takes being cheated. This is no part of the paper's model."""

    has_paid: bool = False
    was_cheated: bool = False
    has_retaliated: bool = False
    """It used to keep its promises, and broke one once it had been cheated."""
    unreturned: int = 0
    """The promises that I have kept in deals that it broke, since it last kept one."""

    @property
    def rewards_honesty(self) -> bool:
        """One deal goes unreturned even by a player who forgives, since both send at once."""
        return self.has_retaliated and self.unreturned < 2

    def after(self, turn: Settled) -> "Reaction":
        i_kept = turn.promised <= turn.sent
        was_cheated = self.was_cheated or not i_kept
        if not turn.expected:
            return replace(self, was_cheated=was_cheated)
        if turn.expected <= turn.received:
            return Reaction(True, was_cheated, self.has_retaliated, unreturned=0)
        has_retaliated = self.has_paid and self.was_cheated
        unreturned = self.unreturned + (i_kept and bool(turn.promised))
        return Reaction(self.has_paid, was_cheated, has_retaliated, unreturned)


UNTRIED = Reaction()


def is_helpful(personality: str) -> bool:
    """Whether both traits are medium or high (section 5)."""
    return "L" not in personality
