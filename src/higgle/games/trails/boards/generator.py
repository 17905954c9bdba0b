"""Random boards with a guaranteed dependency (Talman et al., section 5.1)."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Literal

from msgspec.structs import replace

from higgle.core import BadInput, Briefing, Chance, Value
from higgle.core.chance import Sampler, shuffled
from higgle.games.bundle import NOTHING, Bundle
from higgle.games.trails.boards.board import (
    COLOURS,
    Board,
    Square,
    StartingPosition,
    distance,
    palette,
    squares,
)
from higgle.games.trails.boards.paths import PathFinder, TooHard

Dependency = Literal["all_dep", "one_self", "all_self"]

ATTEMPTS = 2_000
"""Boards that are tried before the settings are refused."""
REPAIRS = 12
"""Rounds of moving chips between hands, before a board is given up for a new one."""
WORK = 65_000
"""The work of path finders after which a board with rings is built instead: under a second."""
CHANGES = 60
"""Changes to one hand, before a board is given up for a new one."""


class BoardSettings(Value, frozen=True):
    """The game's settings that shape a generated board."""

    dependency: Dependency
    players: int
    rows: int
    columns: int
    colours: int
    distance: int
    lacking: int
    spare: int
    quick: bool = True


@lru_cache(maxsize=512)
def generate(settings: BoardSettings, seed: int, number: int) -> StartingPosition:
    """That board of the series with that seed.

    Every dependent player lacks just `lacking` chips for its best path, and has at least `spare`
    others to pay with. What all of them lack is spare in other hands. In `one_self` it is spare in
    the independent player's, who also has every chip of the goal's colour, so that nobody gets home
    without that player.
    """
    chance = Sampler(seed, number, "board")
    everyone = list(range(settings.players))
    one = chance.choice(everyone)  # drawn for every kind of board, as stored runs expect
    independent = {"all_dep": [], "one_self": [one], "all_self": everyone}[settings.dependency]
    rings_fit = 2 * settings.lacking <= settings.rows + settings.columns - 2
    work_left = WORK if settings.quick and rings_fit else inf
    for _ in range(ATTEMPTS):
        board = _random_board(settings, chance)
        starts = _random_starts(settings, board, chance)
        try:
            finder = PathFinder(board, work_left)
            hands = _deal(settings, finder, starts, independent, chance)
        except TooHard:
            return _with_rings(settings, independent, Sampler(seed, number, "rings"))
        if hands:
            return StartingPosition(Briefing(board), starts, hands)
        work_left = finder.work_left
    hint = 'Lower "lacking", or raise "colours".'
    raise BadInput(f"no {settings.dependency} board was found for these settings. {hint}")


def _random_board(settings: BoardSettings, chance: Chance) -> Board:
    """A board whose goal is far enough from some square.

    In `one_self` only the goal has its colour. Otherwise long paths would need too many of the
    chips that one player holds.
    """
    height, width = settings.rows, settings.columns
    every = squares(height, width)
    corners = [(1, 1), (1, width), (height, 1), (height, width)]

    def far_from_a_corner(square: Square) -> bool:
        return any(distance(square, corner) >= settings.distance for corner in corners)

    goal = chance.choice(list(filter(far_from_a_corner, every)))
    letters = list(COLOURS)[: settings.colours]
    goal_letter = chance.choice(letters)
    if settings.dependency == "one_self":
        letters.remove(goal_letter)
    painted = "".join(goal_letter if square == goal else chance.choice(letters) for square in every)
    rows = tuple(painted[start : start + width] for start in range(0, len(painted), width))
    return Board(rows, goal, palette(settings.colours))


def _random_starts(settings: BoardSettings, board: Board, chance: Chance) -> tuple[Square, ...]:
    """Squares far enough from the goal. Two pieces share one only if they must."""
    far = [each for each in squares(*board.size) if board.distance(each) >= settings.distance]
    far = shuffled(far, chance)
    starts = [far[seat % len(far)] for seat in range(settings.players)]
    return tuple(shuffled(starts, chance))


def _deal(
    settings: BoardSettings,
    finder: PathFinder,
    starts: tuple[Square, ...],
    independent: list[int],
    chance: Chance,
) -> tuple[Bundle, ...] | None:
    """Hands for which the guarantees hold, or None if none are found.

    Each begins as the chips for a path and some more. Chips are then taken away and added.
    """
    board = finder.board
    dependent = [seat for seat in range(settings.players) if seat not in independent]
    allowed = list(board.colours)
    if independent:
        allowed.remove(board.colour(board.goal))
    hands = []
    for start in starts:
        cost = _random_path_cost(board, start, chance)
        hands.append(cost + _random_chips(board.colours, settings.spare, chance))
    for seat in dependent:
        hands[seat] = Bundle({colour: hands[seat][colour] for colour in allowed})
    for _ in range(REPAIRS):
        for seat in dependent:
            hand = _make_dependent(settings, finder, starts[seat], hands[seat], allowed, chance)
            if hand is None:
                return None
            hands[seat] = hand
        paths = [finder.best(*pair) for pair in zip(starts, hands, strict=True)]
        supply = sum((paths[seat].spare for seat in independent or dependent), NOTHING)
        shortage = sum((path.missing for path in paths), NOTHING) - supply
        if not shortage:
            return tuple(hands)
        for colour in shortage.elements():
            holders = independent or [seat for seat in dependent if not paths[seat].missing[colour]]
            if not holders:
                return None
            hands[chance.choice(holders)] += {colour: 1}
    return None


def _make_dependent(
    settings: BoardSettings,
    finder: PathFinder,
    start: Square,
    hand: Bundle,
    allowed: list[str],
    chance: Chance,
) -> Bundle | None:
    """Changes the hand until it lacks and spares what the settings say, adding allowed colours."""
    for _ in range(CHANGES):
        path = finder.best(start, hand)
        lacking = path.missing.total()
        if lacking < settings.lacking:
            hand = _remove_a_needed_chip(hand, path.cost, chance)
            continue
        if lacking > settings.lacking:
            colours = [colour for colour in allowed if colour in path.missing]
            count = 1
        else:
            colours = [colour for colour in allowed if colour not in path.missing]
            count = settings.spare - path.spare.total()
        if count <= 0:
            return hand
        if not colours:
            return None
        hand += _random_chips(colours, count, chance)
    return None


def _with_rings(
    settings: BoardSettings, independent: list[int], chance: Chance
) -> StartingPosition:
    """A position whose guarantees need no search.

    A ring is all the squares at one distance from the goal, so every path crosses it. Each
    dependent player has no chips of some colours, which are on `lacking` rings and nowhere else.
    """
    lacking = settings.lacking
    settings = replace(settings, distance=max(settings.distance, 2 * lacking))
    board = _random_board(settings, chance)
    starts = _random_starts(settings, board, chance)
    first, second, *ordinary = shuffled(board.colours, chance)
    if independent:  # only the goal has the first colour
        colours = [first] + [second] * (lacking - 1)
        needs = [Bundle(colours)]
    else:
        colours = [first] * lacking + [second] * lacking
        needs = [Bundle({first: lacking}), Bundle({second: lacking})]
    distances = [0, *shuffled(range(1, settings.distance), chance)]
    rings = dict(zip(distances, colours, strict=False))
    board = _repainted(board, rings, ordinary, chance)
    hands = []
    for start in starts:
        cost = _random_path_cost(board, start, chance)
        hands.append(cost + _random_chips(ordinary, settings.spare, chance))
    for seat in range(settings.players):
        if seat not in independent:
            need = needs[seat % len(needs)]
            holder = independent[0] if independent else (seat - 1 if seat else 1)
            hands[seat] -= need
            hands[holder] += need
    return StartingPosition(Briefing(board), starts, tuple(hands))


def _repainted(board: Board, rings: dict[int, str], others: list[str], chance: Chance) -> Board:
    """With a colour for some distances from the goal, and one of the `others` everywhere else."""
    letters = {colour: letter for letter, colour in COLOURS.items()}
    height, width = board.size
    rows = [""] * height
    for square in squares(height, width):
        colour = rings.get(board.distance(square)) or chance.choice(others)
        rows[square[0] - 1] += letters[colour]
    return replace(board, rows=tuple(rows))


def _random_chips(colours: Sequence[str], count: int, chance: Chance) -> Bundle:
    return Bundle(chance.choice(colours) for _ in range(count))


def _random_path_cost(board: Board, square: Square, chance: Chance) -> Bundle:
    """The cost of a random shortest path to the goal."""
    colours = []
    while square != board.goal:
        left = board.distance(square)
        nearer = [each for each in board.neighbours(square) if board.distance(each) < left]
        square = chance.choice(nearer)
        colours.append(board.colour(square))
    return Bundle(colours)


def _remove_a_needed_chip(hand: Bundle, cost: Bundle, chance: Chance) -> Bundle:
    """The hand less a chip that the path uses, of a colour with as few to spare as any."""
    spare = {colour: max(0, hand[colour] - cost[colour]) for colour in cost if hand[colour]}
    fewest = min(spare.values())
    scarce = [colour for colour in spare if spare[colour] == fewest]
    return hand - {chance.choice(scarce): 1}
