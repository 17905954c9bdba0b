"""Finds the paths that a piece could take, and what it lacks for each.

A path's price is its length plus `LACK_PENALTY` for each chip that it lacks. The cheapest is found
exactly, by A* over (square, chips left). Three ideas keep that search small:

- For any set of colours, a path lacks at least its squares of those colours less the chips of those
  colours. Dijkstra's algorithm minimises that, and the best sets give A* its bound.
- Most colours are not scarce. The search takes a colour to be unlimited until its answer spends too
  much of it, and only then counts it and starts again.
- A path that comes back beside itself has a short cut, so it is never the cheapest.
"""

from collections.abc import Iterator
from functools import lru_cache
from heapq import heappop, heappush
from itertools import islice
from math import inf
from operator import sub

from higgle.core import Briefing, Value
from higgle.games.bundle import Bundle
from higgle.games.trails.boards.board import Board, Square, squares

LACK_PENALTY = 1024
"""More than any path's length, so that one chip fewer lacking beats any detour."""

Chips = tuple[int, ...]
"""A count for each of the board's colours, in their order."""

Steps = tuple[int, ...]
"""Squares by their number in reading order, so that comparing two paths breaks a tie."""

ColourSet = tuple[int, int]
"""Some colours as a bit mask, and the penalties that my chips of those colours save."""

UNLIMITED = -1
CACHE_SIZE = 5_000
SETS_USED = 24
"""More sets of colours give A* a better bound, but make each of its steps dearer."""


class TooHard(Exception):
    """A path finder has done all the work that it was allowed."""


class Path(Value, frozen=True):
    """A way to the goal, for someone who holds certain chips."""

    squares: tuple[Square, ...]
    """Those to step onto, ending with the goal."""
    cost: Bundle
    missing: Bundle
    """The part of the cost that the chips do not cover."""
    spare: Bundle
    """The chips that this path does not use."""


@lru_cache(maxsize=2**15)
def best_path(board: Briefing[Board], start: Square, chips: Bundle) -> Path:
    """The path that lacks the fewest chips, and of those the shortest.

    A tie goes to the first that goes up, left, right or down.
    """
    return _path_finder(board).best(start, chips)


@lru_cache(maxsize=2**10)
def best_paths(
    board: Briefing[Board], start: Square, chips: Bundle, count: int
) -> tuple[Path, ...]:
    """The best `count` paths that visit no square twice, in the order of `best_path`."""
    finder = _path_finder(board)
    found = finder.in_order(finder.numbers[start], finder.counts(chips))
    return tuple(finder.path(steps, chips) for steps in islice(found, count))


class PathFinder:
    """Searches one board. It numbers the squares and colours, and caches what searches share.

    `work_left` falls by one for each state that A* explores, and by as much for other work of the
    same cost. Unlike the time, it is the same on every machine.
    """

    def __init__(self, board: Board, work_left: float = inf) -> None:
        self.board = board
        self.work_left = work_left
        self.squares = squares(*board.size)
        self.numbers = {square: number for number, square in enumerate(self.squares)}
        self.goal = self.numbers[board.goal]
        self.colour = [board.colours.index(board.colour(square)) for square in self.squares]
        self.neighbours = []
        for square in self.squares:
            self.neighbours.append([self.numbers[each] for each in board.neighbours(square)])
        self._beside = [sum(1 << each for each in around) for around in self.neighbours]
        self._prices: dict[int, list[int]] = {}
        self._known: dict[tuple[int, Chips], Steps] = {}
        self._scarce: dict[int, list[int]] = {}
        """By start, the colours that its last path used up. They are likely to run out again."""
        self._charge(len(self.squares))

    def best(self, start: Square, chips: Bundle) -> Path:
        return self.path(self.cheapest(self.numbers[start], self.counts(chips)), chips)

    def counts(self, chips: Bundle) -> Chips:
        return tuple([chips.get(colour, 0) for colour in self.board.colours])

    def path(self, steps: Steps, chips: Bundle) -> Path:
        way = tuple([self.squares[step] for step in steps])
        colours = [self.board.colours[self.colour[step]] for step in steps]
        cost = _cost(tuple(sorted(colours)))
        return Path(way, cost, cost - chips, chips - cost)

    def cheapest(self, start: int, chips: Chips) -> Steps:
        """The cheapest path. The rest of it is cheapest too, so that is cached for each square."""
        steps = self._known.get((start, chips))
        if steps is None:
            if len(self._known) > CACHE_SIZE:
                self._known = {}
            steps = self._solve(start, chips)
            for index, square in enumerate(steps):
                self._known[start, chips] = steps[index:]
                start = square
                _, chips = self._enter(square, chips)
        return steps

    def _solve(self, start: int, chips: Chips) -> Steps:
        """Searches again and again, each time counting the colours that the last path overspent."""
        counted = [UNLIMITED if count else 0 for count in chips]
        for colour in self._scarce.get(start, ()):
            counted[colour] = chips[colour]
        while True:
            steps = self._search(start, tuple(counted))
            spent = [self.colour[square] for square in steps]
            overspent = [
                colour
                for colour, count in enumerate(chips)
                if counted[colour] == UNLIMITED and spent.count(colour) > count
            ]
            if not overspent:
                used_up = [each for each, count in enumerate(chips) if spent.count(each) >= count]
                self._scarce[start] = used_up
                return steps
            for colour in overspent:
                counted[colour] = chips[colour]

    def in_order(self, start: int, chips: Chips) -> Iterator[Steps]:
        """Every path that visits no square twice, cheapest first.

        A partial path is queued under a bound on its price. When it comes up it is queued again
        under its true price, and only when that comes up is it extended. So few searches are
        needed.
        """
        waiting: list[tuple[int, Steps, int, Chips, Steps | None]] = [(0, (start,), 0, chips, None)]
        while waiting:
            price, steps, paid, left, rest = heappop(waiting)
            if steps[-1] == self.goal:
                yield steps[1:]
            elif rest is None:
                rest = self.cheapest(steps[-1], left)
                heappush(waiting, (paid + self._price(rest, left), steps, paid, left, rest))
            else:
                for square in self._open_neighbours(steps):
                    toll, after = self._enter(square, left)
                    known = rest[1:] if square == rest[0] else None
                    bound = max(price, paid + toll + self._lower_bound(square, after))
                    heappush(waiting, (bound, (*steps, square), paid + toll, after, known))

    def _search(self, start: int, chips: Chips) -> Steps:
        """A*. An entry of the queue is a bound, the steps, their price, and where they lead.

        That is a square, the chips left, what they save for each set of colours, and a bit mask of
        the squares that a short cut would reach.
        """
        masks, savings = zip(*self._best_sets(start, chips), strict=True)
        prices = list(zip(*map(self._prices_without, masks), strict=True))
        spending = [_spending(masks, colour) for colour in range(len(chips))]
        self._charge(len(masks))
        waiting = [(0, b"", 0, start, chips, savings, 1 << start)]
        done: set[tuple[int, Chips]] = set()
        while True:
            _, steps, paid, here, left, savings, closed = heappop(waiting)
            if here == self.goal:
                return tuple(steps)
            if (here, left) in done:
                continue
            done.add((here, left))
            self._charge(1)
            closed_next = closed | self._beside[here]
            for square in self.neighbours[here]:
                if closed >> square & 1:
                    continue
                toll, after = self._enter(square, left)
                saved = savings
                if after is not left:
                    saved = tuple(map(sub, savings, spending[self.colour[square]]))
                price = paid + toll
                bound = price + max(map(sub, prices[square], saved))
                longer = steps + bytes([square])
                heappush(waiting, (bound, longer, price, square, after, saved, closed_next))

    def _charge(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise TooHard

    def _enter(self, square: int, chips: Chips) -> tuple[int, Chips]:
        """The price of stepping onto a square, and the chips left."""
        colour = self.colour[square]
        if chips[colour] > 0:
            return 1, (*chips[:colour], chips[colour] - 1, *chips[colour + 1 :])
        if chips[colour] == UNLIMITED:
            return 1, chips
        return 1 + LACK_PENALTY, chips

    def _price(self, steps: Steps, chips: Chips) -> int:
        spent = [self.colour[square] for square in steps]
        lacking = sum(max(0, spent.count(colour) - count) for colour, count in enumerate(chips))
        return len(steps) + LACK_PENALTY * lacking

    def _open_neighbours(self, steps: Steps) -> list[int]:
        """The next squares from which the goal can be reached without crossing these steps."""
        blocked = set(steps)
        reached = {self.goal}
        unexplored = [self.goal]
        while unexplored:
            for square in self.neighbours[unexplored.pop()]:
                if square not in reached and square not in blocked:
                    reached.add(square)
                    unexplored.append(square)
        return [square for square in self.neighbours[steps[-1]] if square in reached]

    def _lower_bound(self, square: int, chips: Chips) -> int:
        """The least that a path from this square to the goal can cost."""
        sets = _colour_sets(chips)
        return max([self._prices_without(mask)[square] - saved for mask, saved in sets])

    def _best_sets(self, start: int, chips: Chips) -> list[ColourSet]:
        """The set that saves nothing, whose bound is exact at the goal, and the best others."""
        first, *others = _colour_sets(chips)
        if len(others) > SETS_USED:
            others.sort(key=lambda each: each[1] - self._prices_without(each[0])[start])
            self._charge(len(others) // 10)
        return [first, *others[:SETS_USED]]

    def _prices_without(self, mask: int) -> list[int]:
        """Each square's price to the goal, without these colours and with plenty of the rest."""
        return self._prices.get(mask) or self._dijkstra(mask)

    def _dijkstra(self, mask: int) -> list[int]:
        self._charge(len(self.squares) // 10)
        tolls = [1 + LACK_PENALTY * (mask >> colour & 1) for colour in self.colour]
        prices = [-1] * len(tolls)
        self._prices[mask] = prices
        prices[self.goal] = 0
        waiting = [(tolls[self.goal], self.goal)]
        while waiting:
            price, square = heappop(waiting)
            for before in self.neighbours[square]:
                if prices[before] < 0:
                    prices[before] = price
                    heappush(waiting, (price + tolls[before], before))
        return prices


def _colour_sets(chips: Chips) -> list[ColourSet]:
    """Every set of counted colours. One that has run out only raises the bound, so is in all."""
    run_out = sum(1 << colour for colour, count in enumerate(chips) if count == 0)
    sets = [(run_out, 0)]
    for colour, count in enumerate(chips):
        if count > 0:
            saving = count * LACK_PENALTY
            sets += [(mask | 1 << colour, saved + saving) for mask, saved in sets]
    return sets


def _spending(masks: tuple[int, ...], colour: int) -> list[int]:
    """How much less each set saves, once a chip of this colour is spent."""
    return [LACK_PENALTY * (mask >> colour & 1) for mask in masks]


@lru_cache(maxsize=2**10)
def _cost(colours: tuple[str, ...]) -> Bundle:
    return Bundle(colours)


@lru_cache(maxsize=64)
def _path_finder(board: Briefing[Board]) -> PathFinder:
    return PathFinder(board.value)
