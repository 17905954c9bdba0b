"""A frozen multiset of resources or chips, and an offer to swap one for another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product, repeat
from operator import index, itemgetter
from reprlib import repr as brief
from typing import Any, NoReturn, TypeAlias

from msgspec.structs import force_setattr

from higgle.core import Value

Counts: TypeAlias = Mapping[str, int]

Contents = frozenset[tuple[str, int]]
"""A bundle's names and counts. Python hashes and compares these quickly, so they key the caches."""

CACHE_SIZE = 2**15
"""A game has few different bundles, so most sums and differences have been worked out before."""


class Bundle(dict[str, int]):
    """So many of each thing. It reads like a Counter, but it is hashable and never changes.

    Names are kept in alphabetical order, and counts of zero are left out. A plain dict serves
    wherever a Bundle goes in.
    """

    __slots__ = ("_contents", "_hash", "_total")
    _contents: Contents
    _hash: int
    _total: int

    def __new__(cls, things: Counts | Iterable[str] = (), /, **more: int) -> "Bundle":
        if type(things) is Bundle and not more:
            return things
        given = things if isinstance(things, dict) else _counted(things)
        counts = {}
        for name, count in {**given, **more}.items():
            if not isinstance(name, str) or not hasattr(count, "__index__") or count < 0:
                raise ValueError(
                    f"a bundle holds names with whole counts from 0 up, not {name!r}: {count!r}"
                )
            # Subclasses of str and int, such as enums and NumPy's, become the plain types.
            counts[str.__str__(name)] = int(index(count))
        return _bundle(counts)

    def __init__(self, things: Counts | Iterable[str] = (), /, **more: int) -> None:
        """Does nothing, so that calling it again cannot refill a bundle."""

    def __missing__(self, name: str) -> int:
        return 0

    def total(self) -> int:
        return self._total

    def elements(self) -> Iterator[str]:
        for name, count in self.items():
            yield from repeat(name, count)

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        ranked = sorted(self.items(), key=itemgetter(1), reverse=True)
        return ranked if n is None else ranked[: max(0, n)]

    def take(self, n: int) -> "Bundle":
        """Its first n things, in alphabetical order."""
        return _first(self._contents, index(n))

    def parts(self) -> Iterator["Bundle"]:
        """Every bundle that is within this one, starting with the empty one."""
        choices = [range(most + 1) for most in self.values()]
        for counts in product(*choices):
            yield _bundle(dict(zip(self, counts, strict=True)))

    def __add__(self, other: Counts) -> "Bundle":
        if not other:
            return self
        other = other if type(other) is Bundle else Bundle(other)
        return _sum(self._contents, other._contents)

    def __sub__(self, other: Counts) -> "Bundle":
        if not other:
            return self
        other = other if type(other) is Bundle else Bundle(other)
        return _difference(self._contents, other._contents)

    def __and__(self, other: Counts) -> "Bundle":
        if not self:
            return self
        other = other if type(other) is Bundle else Bundle(other)
        return _overlap(self._contents, other._contents)

    def __or__(self, other: Counts) -> "Bundle":  # type: ignore[override]
        other = other if type(other) is Bundle else Bundle(other)
        return self + (other - self)

    def __rsub__(self, other: Counts) -> "Bundle":
        return Bundle(other) - self

    __radd__ = __add__
    __rand__ = __and__
    __ror__ = __ior__ = __or__  # type: ignore[assignment]

    def __le__(self, other: Counts) -> bool:
        for name, count in self.items():  # noqa: SIM110, since `all` takes twice as long
            if count > other.get(name, 0):
                return False
        return True

    def __ge__(self, other: Counts) -> bool:
        return Bundle(other) <= self

    def __lt__(self, other: Counts) -> bool:
        return self <= other and not self >= other

    def __gt__(self, other: Counts) -> bool:
        return self >= other and not self <= other

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _bundle, (dict(self),)

    def __repr__(self) -> str:
        return f"Bundle({dict(self) if self else ''})"

    def __str__(self) -> str:
        return ", ".join(f"{count} {name}" for name, count in self.items()) or "nothing"

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(
            "a Bundle never changes. Make a new one with + or -, or a dict of it with .copy()"
        )

    __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse


def _counted(things: Counts | Iterable[str]) -> Counts:
    if isinstance(things, str) or not isinstance(things, Iterable):
        raise TypeError(f'a bundle is written as {{"tea": 2}}, not as {brief(things)}')
    return things if isinstance(things, Mapping) else Counter(things)


def _bundle(counts: Counts) -> Bundle:
    """A bundle from counts that need no checking. Those below 1 are left out."""
    return _of(frozenset([pair for pair in counts.items() if pair[1] > 0]))


@lru_cache(CACHE_SIZE)
def _of(contents: Contents) -> Bundle:
    return _new(contents) if contents else NOTHING


def _new(contents: Contents) -> Bundle:
    pairs = tuple(sorted(contents))
    bundle = dict.__new__(Bundle)
    dict.update(bundle, pairs)
    bundle._contents = contents
    bundle._hash = hash(pairs)
    bundle._total = sum(bundle.values())
    return bundle


NOTHING = _new(frozenset())


@lru_cache(CACHE_SIZE)
def _sum(one: Contents, other: Contents) -> Bundle:
    counts = dict(one)
    for name, count in other:
        counts[name] = counts.get(name, 0) + count
    return _bundle(counts)


@lru_cache(CACHE_SIZE)
def _difference(one: Contents, other: Contents) -> Bundle:
    removed = dict(other)
    return _bundle({name: count - removed.get(name, 0) for name, count in one})


@lru_cache(CACHE_SIZE)
def _overlap(one: Contents, other: Contents) -> Bundle:
    most = dict(other)
    return _bundle({name: min(count, most.get(name, 0)) for name, count in one})


@lru_cache(CACHE_SIZE)
def _first(contents: Contents, n: int) -> Bundle:
    taken = {}
    for name, count in sorted(contents):
        taken[name] = min(count, n)
        n -= count
    return _bundle(taken)


class Offer(Value, frozen=True):
    """An exchange, always read from the side of whoever holds it: I give, I get."""

    give: Bundle = NOTHING
    get: Bundle = NOTHING

    def __post_init__(self) -> None:
        if type(self.give) is not Bundle or type(self.get) is not Bundle:
            force_setattr(self, "give", Bundle(self.give))
            force_setattr(self, "get", Bundle(self.get))

    def flipped(self) -> "Offer":
        """The same exchange from the other side."""
        return Offer(self.get, self.give)
