"""Remembers what some objects outside an agent held, and names the first that has changed since."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain
from operator import getitem, is_
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from higgle.core.agent import Agent
from higgle.solve.purity.fingerprints import Fingerprint
from higgle.solve.purity.origin import is_users_module

_MISSING = object()


class Change(NamedTuple):
    name: str
    is_generator: bool = False


class WatchedItems(NamedTuple):
    """A list, a dict or their like, whose items are compared by identity."""

    name: str
    contents: Collection[Any]


class WatchedNames(NamedTuple):
    """A module's or a class's own names. A name goes after `prefix`, as in "the global "."""

    prefix: str
    contents: Mapping[str, Any]


class WatchedWhole(NamedTuple):
    change: Change
    fingerprint: Fingerprint


Watched = WatchedItems | WatchedNames | WatchedWhole


def cost_of(watched: Watched) -> int:
    if isinstance(watched, WatchedWhole):
        return watched.fingerprint.cost
    return 1 + len(watched.contents)


class Fetched(Collection[Any]):
    """Contents that must be fetched anew each time."""

    def __init__(self, fetch: Callable[[], list[Any]]) -> None:
        self._fetch = fetch

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fetch())

    def __len__(self) -> int:
        return len(self._fetch())

    def __contains__(self, value: object) -> bool:
        return value in self._fetch()


class SharedSnapshot:
    """Compares everything in one quick pass, and looks closer only if that finds a difference."""

    def __init__(self, watched: list[Watched]) -> None:
        self.cost = sum(map(cost_of, watched))
        self._wholes = [each for each in watched if isinstance(each, WatchedWhole)]
        self._items = [each for each in watched if isinstance(each, WatchedItems)]
        self._names = [each for each in watched if isinstance(each, WatchedNames)]
        self._take()

    def change(self) -> Change | None:
        for change, fingerprint in self._wholes:
            if fingerprint.has_changed():
                return change
        if not any(map(len, self._empty)):
            values = chain.from_iterable(self._views)
            if list(map(len, self._views)) == self._lengths and all(map(is_, values, self._values)):
                return None
        for (name, contents), items in zip(self._items, self._old_items, strict=True):
            if not _are_identical(list(items_of(contents)), items):
                return Change(name)
        for (prefix, now), old in zip(self._names, self._old_names, strict=True):
            for name in {**old, **now}:
                if _is_rebound(name, old, now):
                    return Change(prefix + name)
        self._take()
        return None

    def _take(self) -> None:
        views: list[Collection[Any]] = [each.contents.values() for each in self._names]
        for _, contents in self._items:
            views.append(contents)
            if isinstance(contents, Mapping):
                views.append(contents.values())
        self._empty = [view for view in views if len(view) == 0]
        self._views = [view for view in views if len(view) > 0]
        self._lengths = list(map(len, self._views))
        self._values = list(chain.from_iterable(self._views))
        self._old_items = [list(items_of(each.contents)) for each in self._items]
        self._old_names = [dict(each.contents) for each in self._names]


class LibraryAttributes:
    """Of libraries' modules and classes, it watches only the attributes that the agent names.

    The rest are the library's own business.
    """

    def __init__(self, watched: list[WatchedNames], names: set[str]) -> None:
        self._watched = watched
        self._names = sorted(names)
        self._namespaces = [each.contents for each in watched]
        self._take()

    def change(self) -> Change | None:
        if list(map(len, self._namespaces)) == self._lengths:
            values = map(getitem, self._owners, self._keys)
            if all(map(is_, values, self._values)):
                return None
        for (prefix, now), old in zip(self._watched, self._old, strict=True):
            for name in self._names:
                is_loaded_late = name not in old and _is_library_code(now.get(name))
                if _is_rebound(name, old, now) and not is_loaded_late:
                    return Change(prefix + name)
        self._take()
        return None

    def _take(self) -> None:
        self._lengths = list(map(len, self._namespaces))
        self._old = []
        self._owners: list[Mapping[str, Any]] = []
        self._keys: list[str] = []
        for namespace in self._namespaces:
            named = {name: namespace[name] for name in self._names if name in namespace}
            self._old.append(named)
            self._owners += [namespace] * len(named)
            self._keys += named
        self._values = list(map(getitem, self._owners, self._keys))


class CachedResults:
    """What a cached function or property holds. It may grow, but a result may not change."""

    def __init__(self, name: str, results: Callable[[], list[object]]) -> None:
        self._change = Change(f"a result that is cached for {name}")
        self._results = results
        self._fingerprints: dict[int, Fingerprint] = {}
        self.cost = 1

    def change(self) -> Change | None:
        if any(each.has_changed() for each in self._fingerprints.values()):
            return self._change
        results = self._results()
        known = self._fingerprints
        self._fingerprints = {
            id(result): known.get(id(result)) or Fingerprint(result)
            for result in results
            if _can_change(result)
        }
        self.cost = 10 * len(results) + sum(each.cost for each in self._fingerprints.values())
        return None


def function_results(function: Any) -> list[object]:
    """What `functools.cache` holds. Only the garbage collector can list that."""
    held = [each for each in gc.get_referents(function) if each is not vars(function)]
    index = [each for each in held if type(each) is dict][-1]
    if function.cache_parameters()["maxsize"] is None:
        return list(index.values())
    return [each for each in held if each is not index]


def _can_change(value: object) -> bool:
    """An agent among them is the argument of a cached method, and is free to change."""
    if isinstance(value, tuple):
        return any(_can_change(item) for item in value if type(item).__hash__ is None)
    kind = type(value)
    if callable(value) or isinstance(value, Agent):
        return False
    return kind.__hash__ is None or is_users_module(kind.__module__)


def items_of(contents: Collection[Any]) -> Iterable[Any]:
    return chain(contents, contents.values()) if isinstance(contents, Mapping) else contents


def is_pythons_note(name: str, value: object) -> bool:
    """Python keeps notes of its own in modules and classes, such as __warningregistry__."""
    if name.startswith("__") and name.endswith("__"):
        return not isinstance(value, FunctionType)
    return name in ("_abc_impl", "_value2member_map_")


def _are_identical(first: list[Any], second: list[Any]) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


def _is_rebound(name: str, old: Mapping[str, Any], now: Mapping[str, Any]) -> bool:
    value = now.get(name, _MISSING)
    if name not in old and isinstance(value, ModuleType):  # a package gains its submodules
        return False
    return value is not old.get(name, _MISSING) and not is_pythons_note(name, value)


def _is_library_code(value: object) -> bool:
    return callable(value) and not is_users_module(getattr(value, "__module__", None) or "builtins")
