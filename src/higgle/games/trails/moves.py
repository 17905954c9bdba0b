"""Which actions are legal. All of this works from a view, so no error can give a secret away."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from reprlib import repr as brief
from typing import Any

from higgle.core import IllegalMove, suggest
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.trails.values import Action, Propose, Respond, Send, View


def check(view: View, action: object) -> None:
    if view.phase == "propose" and type(action) is Propose and _are_pairs(action.offers):
        if action.offers:
            seats = [seat for seat, _ in action.offers]
            _check_seats(view, seats, view.others, "an offer to", "view.others")
        for seat, offer in action.offers:
            _check_offer(view, seat, offer)
    elif view.phase == "respond" and type(action) is Respond and type(action.accept) is tuple:
        if action.accept:
            _check_seats(view, action.accept, list(view.offers), "a yes to", "offers")
    elif view.phase == "send" and type(action) is Send and _are_pairs(action.chips):
        if action.chips:
            seats = [seat for seat, _ in action.chips]
            _check_seats(view, seats, view.others, "chips for", "view.others")
            _check_chips(view, [chips for _, chips in action.chips])
    else:
        raise IllegalMove(f"{brief(action)} in turn {view.turn}, when it had to {view.phase}.")


def actions(view: View) -> Iterator[Action]:
    match view.phase:
        case "propose":
            bundles = _bundles(view.board.colours, view.terms.max_bundle)
            yield from map(Propose, _proposals(view.others, bundles))
        case "respond":
            proposers = list(view.offers)
            for count in range(len(proposers) + 1):
                yield from map(Respond, combinations(proposers, count))
        case "send":
            yield from map(Send, _shares(view.others, view.mine))


def _are_pairs(pairs: object) -> bool:
    if type(pairs) is not tuple:
        return False
    return not pairs or all(type(pair) is tuple and len(pair) == 2 for pair in pairs)


def _check_seats(
    view: View, seats: Sequence[Any], allowed: list[str], what: str, source: str
) -> None:
    for place, seat in enumerate(seats):
        if type(seat) is not str or seat not in allowed:
            choice = ", ".join(allowed) or "none"
            raise IllegalMove(
                f"{what} {brief(seat)} in turn {view.turn}. Name only seats in {source}: {choice}."
            )
        if seat in seats[:place]:
            raise IllegalMove(f"{what} {seat} twice in turn {view.turn}. Name each seat once.")


def _check_offer(view: View, seat: str, offer: object) -> None:
    if type(offer) is not Offer:
        raise IllegalMove(
            f"{brief(offer)} for {seat} in turn {view.turn}. Give each seat an Offer(give=..., "
            "get=...)."
        )
    if not (offer.give or offer.get):
        raise IllegalMove(
            f"an offer of nothing for nothing to {seat} in turn {view.turn}. Leave that seat out."
        )
    colours, most = view.board.colours, view.terms.max_bundle
    for side in (offer.give, offer.get):
        for colour in side:
            if colour not in colours:
                hint = suggest(colour, colours)
                raise IllegalMove(
                    f"an offer of {brief(colour)} in turn {view.turn}, which is no colour here. "
                    f"{hint}"
                )
        if side.total() > most:
            raise IllegalMove(
                f"an offer with {side.total()} chips on one side in turn {view.turn}, but the "
                f"limit is {most}. Cut it with .take(view.terms.max_bundle)."
            )


def _check_chips(view: View, bundles: Sequence[object]) -> None:
    everything = NOTHING
    for chips in bundles:
        if type(chips) is not Bundle:
            raise IllegalMove(
                f"{brief(chips)} in turn {view.turn}, where a Bundle of chips belongs."
            )
        everything += chips
    for colour in everything - view.mine:
        held = f"only {view.mine[colour]}" if view.mine[colour] else "none"
        raise IllegalMove(
            f"{everything[colour]} {colour} in turn {view.turn}, but it holds {held}. Send at "
            "most view.mine in all."
        )


@cache
def _bundles(colours: tuple[str, ...], most: int) -> tuple[Bundle, ...]:
    """Every bundle of up to `most` chips, smallest first."""
    bundles: list[Bundle] = []
    for size in range(most + 1):
        bundles += map(Bundle, combinations_with_replacement(colours, size))
    return tuple(bundles)


def _proposals(
    others: Sequence[str], bundles: Sequence[Bundle]
) -> Iterator[tuple[tuple[str, Offer], ...]]:
    """Every way to make one offer, or none, to each of the others."""
    if not others:
        yield ()
        return
    for earlier in _proposals(others[:-1], bundles):
        yield earlier
        for give, get in product(bundles, bundles):
            if give or get:
                yield (*earlier, (others[-1], Offer(give, get)))


def _shares(others: Sequence[str], chips: Bundle) -> Iterator[tuple[tuple[str, Bundle], ...]]:
    """Every way to share out some of the chips among the others."""
    if not others:
        yield ()
        return
    for share in chips.parts():
        for later in _shares(others[1:], chips - share):
            yield ((others[0], share), *later) if share else later
