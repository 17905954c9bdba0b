"""Numbers for the values that never change, so that a memory can name them without copying them."""

import re
import sys
from collections.abc import Container, Hashable, Iterable, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache
from itertools import compress, count
from operator import is_, is_not
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from higgle.core.values import Briefing
from higgle.solve.purity.origin import is_ours
from higgle.solve.tree.enumerator import Enumerator

Compared = Literal["equality", "repr", "identity", "items", "fields", "function", "builtin"]
"""By what the constants of a class are told apart."""

_SIMPLE = frozenset({NoneType, bool, int, str, bytes})


class Constants:
    """Equal values get the same number only if their types agree: 1, 1.0 and True differ.

    `shared` has the ids of what lives outside the agent. That counts as constant, since a change
    to it is refused.
    """

    def __init__(self, shared: Container[int]) -> None:
        self.values: list[Any] = []
        self.bytes = 0
        self._shared = shared
        self._by_key: dict[Hashable, int] = {}
        self._by_id: dict[int, int] = {}

    def number(self, value: Any) -> int | None:
        """None if the value, or a part of it, can change."""
        kind: type = type(value)
        if kind in _SIMPLE:  # no `id` for these, since each call of it raises an audit event
            number = self._by_key.get((kind, value))
            return self._add((kind, value), value) if number is None else number
        address = id(value)
        number = self._by_id.get(address)
        if number is not None:
            return number
        key = self._key(value)
        if key is not None:
            return self._add(key, value)
        return self._add(address, value) if address in self._shared else None

    def numbers(self, values: Iterable[Any]) -> tuple[int, ...] | None:
        """None if any of the values can change."""
        numbers: tuple[Any, ...] = tuple(map(self.number, values))
        return None if None in numbers else numbers

    def renumbered(
        self, values: Sequence[Any], old: Sequence[Any], old_numbers: tuple[int, ...]
    ) -> tuple[int, ...] | None:
        """The same as `numbers`, and quicker if most values are still where they were in `old`."""
        if all(map(is_, values, old)):
            added = self.numbers(values[len(old) :])
            return None if added is None else old_numbers[: len(values)] + added
        numbers: list[Any] = list(old_numbers[: len(values)])
        for position in compress(count(), map(is_not, values, old)):
            numbers[position] = self.number(values[position])
        numbers += map(self.number, values[len(old) :])
        return None if None in numbers else tuple(numbers)

    def is_shared(self, address: int) -> bool:
        return address in self._shared or address in self._by_id

    def by_identity(self, value: Any) -> int:
        """From now on this very object is a constant."""
        return self._add(id(value), value)

    def _add(self, key: Hashable, value: Any) -> int:
        number = self._by_key.setdefault(key, len(self.values))
        if number == len(self.values):
            self.values.append(value)
            self._by_id[id(value)] = number
            if type(value) in (tuple, frozenset, str, bytes):
                self.bytes += 2 * sys.getsizeof(value)
        return number

    def _key(self, value: Any) -> Hashable | None:
        kind: type = type(value)
        match compared_by(kind):
            case None:
                return None
            case "equality":
                return kind, value
            case "fields":
                numbers = self.numbers(astuple(value))
            case "items":
                numbers = self.numbers(value)
            case "repr":  # 0.0 equals -0.0, and NaN does not equal itself
                return kind, repr(value)
            case "identity":
                return id(value)
            case "builtin":
                is_method = not isinstance(value.__self__, ModuleType | NoneType | type)
                return None if is_method else (kind, value)
            case "function":
                return id(value) if _is_importable(value) else None
        return None if numbers is None else (kind, numbers)


@cache
def compared_by(kind: type) -> Compared | None:
    """None for a class whose instances can change."""
    if kind in (*_SIMPLE, Fraction, re.Pattern, Briefing):
        return "equality"
    if issubclass(kind, dict) and is_ours(kind) and kind.__hash__ is not None:  # a Bundle
        return "equality"
    if kind in (float, complex, Decimal, range) or is_numpy(kind, "number", "bool", "dtype"):
        return "repr"
    if issubclass(kind, type | ModuleType | CodeType | Enum | Enumerator):
        return "identity"
    if is_numpy(kind, "ufunc"):
        return "identity"
    if issubclass(kind, tuple | frozenset) and not kind.__dictoffset__:
        return "items"
    if issubclass(kind, Struct) and kind.__struct_config__.frozen:
        return "fields"
    if kind is FunctionType:
        return "function"
    if kind is BuiltinFunctionType:
        return "builtin"
    return None


def is_numpy(kind: type, *names: str) -> bool:
    """Whether it derives from one of those classes of NumPy. This does not import NumPy."""
    return any(base.__module__ == "numpy" and base.__name__ in names for base in kind.__mro__)


def _is_importable(function: FunctionType) -> bool:
    """Whether it exists once, unlike a lambda or an inner function, which each call makes anew."""
    found: object = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is function
