"""Which actions a personality considers: Table 1 of Talman et al., and their reliability rules.

Nobody sees what another's chips are worth to it, so an exchange's advantage is counted in chips.
A personality is two letters: its level of cooperation, then of reliability.
"""

from typing import Literal, NamedTuple

from higgle.games.bundle import Offer
from higgle.games.trails.agents.choices import PRINTED, Grades

Exchanges = Literal["none", "selfish", "cooperation-dependent", "any"]


class Behaviour(NamedTuple):
    """A row of Table 1."""

    cooperation: str
    reliability: str
    """The estimated levels of those that it negotiates with."""
    accepts: Exchanges
    proposes: Exchanges

    def deals_with(self, other: str) -> bool:
        return other[0] in self.cooperation and other[1] in self.reliability


GRADED: Exchanges = "cooperation-dependent"

TABLE_1 = {
    # The paper has this one negotiate with nobody and yet accept selfish exchanges. We take that to
    # mean that it never begins.
    ("L", "independent"): Behaviour("LMH", "LMH", accepts="selfish", proposes="none"),
    ("L", "dependent"): Behaviour("LMH", "LMH", accepts="selfish", proposes="selfish"),
    ("M", "independent"): Behaviour("LMH", "H", accepts="selfish", proposes=GRADED),
    ("M", "dependent"): Behaviour("LMH", "MH", accepts=GRADED, proposes=GRADED),
    ("H", "independent"): Behaviour("LMH", "LMH", accepts="any", proposes=GRADED),
    ("H", "dependent"): Behaviour("MH", "MH", accepts=GRADED, proposes=GRADED),
}


def row(mine: str, dependent: bool) -> Behaviour:
    return TABLE_1[mine[0], "dependent" if dependent else "independent"]


def generosity(offer: Offer) -> int:
    """How many more chips I give than I get. Below zero, the exchange is selfish."""
    return offer.give.total() - offer.get.total()


def may_accept(row: Behaviour, other: str, generosity: int, grades: Grades) -> bool:
    if not row.deals_with(other):
        return False
    if row.accepts == "any":
        return True
    if row.accepts == "selfish":
        return generosity < 0
    return generosity <= grades["LMH".index(other[0])]


def may_propose(row: Behaviour, other: str, greed: int, grades: Grades) -> range:
    """The generosities that its proposals may have. A selfish one gains up to `greed` chips."""
    if row.proposes == "none" or not row.deals_with(other):
        return range(0)
    if row.proposes == "selfish":
        return range(-greed, 0)
    grade = grades["LMH".index(other[0])]
    return range(grade, grade + 1)


def chance_of_keeping(mine: str, other: str, keeping: float = PRINTED.keeping) -> float:
    """The probability that I keep a promise to the other.

    The paper gives only the order of the four cases of medium reliability. Toward a stranger it is
    `keeping`, and in all four it stays within the medium band.
    """
    if mine[1] != "M":
        return 1.0 if mine[1] == "H" else 0.0
    probability = 0.4 if other[1] == "L" else keeping
    if other[0] == "L":
        probability += round(0.75 * (0.8 - keeping), 9)
    return probability
