"""More stand-ins, which change their ways, punish, or bargain otherwise than the first seven.

Calibration meets only the first two. It is tested on the others, which are `HELD_OUT`.
"""

from collections.abc import Mapping

from higgle.core import Chance
from higgle.core.agent import reacts_to
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.trails.agents.stand_ins import Barterer, Samaritan
from higgle.games.trails.traveller import Traveller
from higgle.games.trails.values import Action, Event, Settled, View


class Turncoat(Barterer):
    """A changing stand-in: barters honestly for the first half of a series, then never pays."""

    def send(self, view: View, chance: Chance) -> dict[str, Bundle]:
        is_first_half = 2 * view.game <= view.terms.games + 1 and view.terms.games > 1
        return super().send(view, chance) if is_first_half else {}


class Mirror(Barterer):
    """A punishing stand-in: barters, and answers each broken promise by breaking its next one."""

    cheats: tuple[str, ...] = ()

    def send(self, view: View, chance: Chance) -> dict[str, Bundle]:
        sent = super().send(view, chance)
        return {other: chips for other, chips in sent.items() if other not in self.cheats}

    @reacts_to(Settled)
    def observe(self, event: Event) -> None:
        if isinstance(event, Settled) and event.expected:
            others = tuple(seat for seat in self.cheats if seat != event.other)
            self.cheats = others if event.expected <= event.received else (*others, event.other)


class Haggler(Barterer):
    """A helpful stand-in: wants two chips for one at first, and gives way as time runs out."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        offers = {}
        spare = view.spare
        for other in view.others if view.missing else ():
            give = spare.take(min(1 + (self._price(view) > 0), view.terms.max_bundle))
            get = Bundle([chance.choice(view.missing)])
            if self._price(view) < 0:
                get = view.missing.take(min(2, view.terms.max_bundle))
            offers[other] = Offer(give, get)
            spare -= give
        return offers

    def likes(self, view: View, offer: Offer) -> bool:
        price = offer.give.total() - offer.get.total()
        return price <= self._price(view) + bool(offer.get & view.missing)

    def _price(self, view: View) -> int:
        """The chips that I give beyond those that I get."""
        if view.piece.idle:
            return 1
        return -1 if view.turn <= 2 else 0


class Wholesaler(Barterer):
    """A helpful stand-in: asks one player at a time for all that it lacks, and pays as much."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        get = view.missing.take(view.terms.max_bundle)
        if not get:
            return {}
        spare = view.spare
        give = NOTHING
        while give.total() < get.total() and spare - give:
            give += {chance.choice(spare - give): 1}
        return {view.others[view.turn % len(view.others)]: Offer(give, get)}

    def likes(self, view: View, offer: Offer) -> bool:
        return offer.get.total() >= offer.give.total()


class Convert(Samaritan):
    """A changing stand-in: never pays on the first board, and is generous from then on."""

    def send(self, view: View, chance: Chance) -> dict[str, Bundle]:
        return {} if view.game == 1 else super().send(view, chance)


class Avenger(Mirror):
    """A punishing stand-in: barters, but forever cheats whoever has cheated it or begged."""

    @reacts_to(Settled)
    def observe(self, event: Event) -> None:
        if not isinstance(event, Settled) or event.other in self.cheats:
            return
        begged = event.talk.theirs is not None and not event.talk.theirs.get
        if begged or not event.expected <= event.received:
            self.cheats += (event.other,)


class Moody(Barterer):
    """A changing stand-in: on each board it barters or keeps silent, at the toss of a coin."""

    board = 0
    is_silent = False

    def act(self, view: View, chance: Chance) -> Action:
        if view.game != self.board:
            self.board = view.game
            self.is_silent = chance.flip()
        return super().act(view, chance)

    def partners(self, view: View) -> list[str]:
        return [] if self.is_silent else view.others


class Skimmer(Barterer):
    """An unhelpful stand-in: agrees to anything, and then sends one chip of the wrong colour."""

    def respond(self, view: View, offers: Mapping[str, Offer], chance: Chance) -> list[str]:
        return [other for other, offer in offers.items() if offer.get]

    def send(self, view: View, chance: Chance) -> dict[str, Bundle]:
        sent = {}
        spare = view.spare
        for other, promised in view.promised.items():
            wrong = Bundle({colour: 1 for colour in spare if colour not in promised})
            sent[other] = wrong.take(1)
            spare -= sent[other]
        return sent


class Miser(Barterer):
    """An unhelpful stand-in: honest, but deals only for chips that it lacks."""

    def likes(self, view: View, offer: Offer) -> bool:
        return bool(offer.get & view.missing)


FOR_TUNING: dict[str, type[Traveller]] = {"turncoat": Turncoat, "mirror": Mirror}
HELD_OUT_HELPFUL = {
    "haggler": Haggler,
    "wholesaler": Wholesaler,
    "convert": Convert,
    "avenger": Avenger,
}
HELD_OUT_UNHELPFUL = {"moody": Moody, "skimmer": Skimmer, "miser": Miser}
