"""The utility of an action, and the best set of actions (Talman et al., section 4).

u = w1 (Pj.c + Pi.c) + w2 (Pj.r + Pi.r) + w3 EV + w4 EC
"""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

from higgle.games.bundle import Bundle, Offer
from higgle.games.trails.agents.choices import Choices
from higgle.games.trails.agents.traits import COOPERATION, RELIABILITY, TraitEstimate
from higgle.games.trails.boards.board import ONE_CHIP
from higgle.games.trails.boards.paths import best_path
from higgle.games.trails.values import View

TIE = 1e-9

RAMIFICATION = 10
"""The paper's t. EC is t for a considerate action, and -t for a selfish one."""


class Utility:
    """My utility toward one player, as the personality `mine`.

    Its weights are those of `level`: of cooperation for proposing and answering, and of reliability
    for sending.
    """

    def __init__(self, choices: Choices, mine: str, level: str, other: TraitEstimate) -> None:
        cooperation = other.cooperation.mean + COOPERATION[mine[0]]
        reliability = other.reliability.mean + RELIABILITY[mine[1]]
        self.traits = choices.w1 * cooperation + choices.w2 * reliability
        self.w4 = choices.w4_low if level == "L" else choices.w4

    def of(self, value: float, ramification: float) -> float:
        return self.traits + value + self.w4 * ramification


class Evaluator:
    """Computes the expected value of an exchange in a seat's present position."""

    def __init__(self, view: View) -> None:
        board = view.board
        self.view = view
        self.piece = view.piece
        self.path = best_path(view.briefing, self.piece.square, view.mine)
        self.lacking = self.path.missing.total()
        self.distance = board.distance(self.piece.square)
        self.span = len(board.rows) + len(board.rows[0])
        self.next_colour = board.colour(self.path.squares[0])

    def value(self, give: Bundle, get: Bundle, goal: float) -> float:
        """EV = P(RG) RGwt + score - e^np, where P(RG) = 1 - lacking / (M + N)."""
        view = self.view
        if give <= self.path.spare and (not self.lacking or get <= self.path.missing):
            # No path gains more from these chips than the present one, so no search is needed.
            lacking = self.lacking and self.lacking - get.total()
            can_move = self.next_colour in view.mine or self.next_colour in get
        else:
            chips = view.mine - give + get
            path = best_path(view.briefing, self.piece.square, chips)
            lacking = path.missing.total()
            can_move = view.board.colour(path.squares[0]) in chips
        arrival = 1 - lacking / self.span
        score = view.terms.score(self.distance, view.mine.total() - give.total() + get.total())
        idle_turns = 0 if can_move else self.piece.idle + 1
        return arrival * goal * view.terms.goal_score + score - exp(idle_turns)

    def is_needed(self, chips: Bundle) -> bool:
        """Whether I would lack fewer with these chips too."""
        if not self.lacking or chips & self.path.missing:
            return bool(self.lacking)
        return self.view.path_with(self.view.mine + chips).missing.total() < self.lacking

    def useful_colours(self) -> list[str]:
        """Those that my path lacks, and then those that another path lacks."""
        missing = self.path.missing
        others = [colour for colour in self.view.board.colours if colour not in missing]
        return [*missing, *(colour for colour in others if self.is_needed(ONE_CHIP[colour]))]


class Candidate(NamedTuple):
    """An action toward one player."""

    other: str
    offer: Offer
    needs: Bundle
    """The chips that it ties up."""
    utility: float


def optimal(options: Sequence[Candidate]) -> list[Candidate]:
    """Those of the highest utility."""
    best = max([option.utility for option in options], default=0.0)
    return [option for option in options if option.utility >= best - TIE]


def best_set(
    choices: Sequence[Sequence[Candidate]], chips: Bundle
) -> tuple[float, tuple[Candidate, ...]]:
    """The highest sum of utilities, and the actions that give it.

    It takes at most one action from each list, and no chip may be needed twice.
    """
    if not choices:
        return 0.0, ()
    ceiling = 0.0
    for options in choices:
        ceiling += max([0.0, *[option.utility for option in options]])
    best: tuple[float, tuple[Candidate, ...]] = (0.0, ())
    for option in choices[0]:
        if option.needs <= chips:
            total, rest = best_set(choices[1:], chips - option.needs)
            if total + option.utility > best[0] + TIE:
                best = (total + option.utility, (option, *rest))
            if best[0] >= ceiling - TIE:
                return best
    without = best_set(choices[1:], chips)
    return without if without[0] > best[0] + TIE else best
