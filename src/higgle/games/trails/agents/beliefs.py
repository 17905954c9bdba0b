"""What trading has shown of another player's chips, and the few offers worth making to it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from higgle.core import Value
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.trails.boards.board import ONE_CHIP
from higgle.games.trails.values import Settled


class ChipBeliefs(Value, frozen=True):
    """What I believe about one other player's chips on the present board."""

    wants: Bundle = NOTHING
    """What it last asked for, and has not had from me."""
    has: Bundle = NOTHING
    """What it last offered, and has not sent."""
    tried: tuple[Bundle, ...] = ()
    """The last few things that I asked it for in vain, oldest first."""

    def after(self, turn: Settled) -> "ChipBeliefs":
        mine, theirs = turn.talk.mine, turn.talk.theirs
        if not (mine or theirs):
            return self
        tried = self.tried
        if mine and not mine.get <= turn.received:
            earlier = [asked for asked in tried[-3:] if asked != mine.get]
            tried = (*earlier, mine.get)
        wants = theirs.give if theirs else self.wants
        has = theirs.get if theirs else self.has
        return ChipBeliefs(wants - turn.sent, has - turn.received, tried)

    def requests(
        self, missing: Bundle, colours: Iterable[str], most: int, asks_for_all: bool
    ) -> list[Bundle]:
        """What to ask it for: missing chips that it is known to have, or one of these colours.

        Those that it has refused come last.
        """
        requests = [ONE_CHIP[colour] for colour in colours]
        known = (self.has & missing).take(most)
        if known:
            requests.insert(0, known)
        if asks_for_all:
            requests.insert(0, missing.take(most))
        if self.tried:
            requests.sort(key=lambda get: self.tried.index(get) if get in self.tried else -1)
        return list(dict.fromkeys(requests))

    def purchases(
        self, requests: Sequence[Bundle], spare: Bundle, generosities: range, most: int
    ) -> list[Offer]:
        """Offers for those requests, each giving so many more chips than it gets.

        A refused request comes back only when there are no others.
        """
        offers: list[Offer] = []
        for get in requests:
            if offers and get in self.tried:
                break
            offers += _offers_for(get, self.wants, spare, generosities, most)
        return offers

    def favours(
        self, spare: Bundle, generosities: range, most: int, colours: Sequence[str]
    ) -> list[Offer]:
        """Offers for when I lack nothing: what the other wants, or any chip, for what it has."""
        offers = []
        for generosity in generosities:
            count = min(max(1, (self.wants & spare).total()), most, most + generosity)
            price = count - generosity
            if count <= 0 or price < 0:
                continue
            for give in _payments(self.wants, spare, count):
                known = (self.has - give).take(price)
                guess = next((colour for colour in colours if colour not in give), colours[0])
                offers.append(Offer(give, known + {guess: price - known.total()}))
        return offers


UNKNOWN = ChipBeliefs()


@lru_cache(maxsize=2**14)
def _offers_for(
    get: Bundle, wants: Bundle, spare: Bundle, generosities: range, most: int
) -> tuple[Offer, ...]:
    offers = []
    for generosity in generosities:
        price = get.total() + generosity
        if 0 <= price <= most:
            offers += [Offer(give, get) for give in _payments(wants, spare, price)]
    return tuple(offers)


@lru_cache(maxsize=2**12)
def _payments(wants: Bundle, spare: Bundle, count: int) -> tuple[Bundle, ...]:
    """Ways to pay `count` chips: with those that the other wants, then with each colour in turn."""
    if count > spare.total():
        return ()
    wanted = (wants & spare).take(count)
    short = count - wanted.total()
    if not short:
        return (wanted,)
    rest = []
    for colour, held in (spare - wanted).most_common():
        rest += [colour] * held
    payments = []
    for colour in dict.fromkeys(rest):
        start = rest.index(colour)
        rotated = rest[start:] + rest[:start]
        payments.append(wanted + Bundle(rotated[:short]))
    return tuple(payments)
