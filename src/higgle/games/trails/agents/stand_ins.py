"""Stand-ins for the paper's peer-designed agents, which were students' code.

None of them uses the personality model.
"""

from collections.abc import Mapping

from higgle.core import Chance
from higgle.core.agent import reacts_to
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.trails.boards.board import ONE_CHIP
from higgle.games.trails.traveller import Traveller
from higgle.games.trails.values import NO_DEAL, Action, Event, Settled, Started, View


class Barterer(Traveller):
    """A helpful stand-in: swaps chip for chip with anyone, and keeps its word."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        offers = {}
        path = view.path
        spare = path.spare
        missing = list(path.missing)
        for index, other in enumerate(self.partners(view)):
            if missing and spare:
                plentiful, _ = spare.most_common(1)[0]
                wanted = missing[(index + view.turn) % len(missing)]
                offers[other] = Offer(ONE_CHIP[plentiful], ONE_CHIP[wanted])
                spare -= offers[other].give
        return offers

    def respond(self, view: View, offers: Mapping[str, Offer], chance: Chance) -> list[str]:
        proposed = view.proposed
        spare = view.spare - sum((offer.give for offer in proposed.values()), NOTHING)
        accepted = []
        for other in self.partners(view):
            offer = offers.get(other)
            if offer and self.likes(view, offer):
                needs = NOTHING if offer == proposed.get(other) else offer.give
                if needs <= spare:
                    accepted.append(other)
                    spare -= needs
        return accepted

    def send(self, view: View, chance: Chance) -> dict[str, Bundle]:
        """As much of each promise as I hold.

        Whoever had this seat before may have promised more.
        """
        sent = {}
        left = view.mine
        for other, chips in view.promised.items():
            sent[other] = chips & left
            left -= chips
        return sent

    def partners(self, view: View) -> list[str]:
        """The players with whom I deal."""
        return view.others

    def likes(self, view: View, offer: Offer) -> bool:
        """Whether I would accept the offer, if I can spare the chips."""
        return offer.get.total() >= offer.give.total() or bool(offer.get & view.missing)


class Samaritan(Barterer):
    """A helpful stand-in: offers two chips for one, and gives up any spare chip if asked."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        if not view.missing:
            return {}
        price = view.spare.take(min(2, view.terms.max_bundle))
        other = chance.choice(view.others)
        wanted = chance.choice(view.missing)
        return {other: Offer(price, ONE_CHIP[wanted])}

    def likes(self, view: View, offer: Offer) -> bool:
        return True


class Grudger(Barterer):
    """A helpful stand-in: barters, but never again with anyone who has broken a promise to it."""

    cheats: tuple[str, ...] = ()

    def partners(self, view: View) -> list[str]:
        return [other for other in view.others if other not in self.cheats]

    @reacts_to(Settled)
    def observe(self, event: Event) -> None:
        if isinstance(event, Settled) and not event.expected <= event.received:
            self.cheats += (event.other,)


class Merchant(Barterer):
    """A helpful stand-in: honest, but sells only at a profit.

    It names its price to those whom it has turned down.
    """

    asked: Mapping[str, Offer] = {}
    """By seat, the offer of the last turn, if I sent nothing for it."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        if view.missing:
            return super().propose(view, chance)
        offers = {}
        spare = view.spare
        for other in view.others:
            last = self.asked.get(other, NO_DEAL)
            give = (last.give & spare).take(1)
            if give and last.get:
                price = (last.get + last.get).take(min(2, view.terms.max_bundle))
                offers[other] = Offer(give, price)
                spare -= give
        return offers

    def likes(self, view: View, offer: Offer) -> bool:
        return offer.get.total() > offer.give.total() or bool(offer.get & view.missing)

    @reacts_to(Settled)
    def observe(self, event: Event) -> None:
        if not isinstance(event, Settled):
            return
        if event.talk.theirs and not event.sent:
            self.asked = {**self.asked, event.other: event.talk.theirs}
        elif event.other in self.asked:
            self.asked = {seat: offer for seat, offer in self.asked.items() if seat != event.other}


class Hermit(Traveller):
    """An unhelpful stand-in: never proposes, accepts or sends."""


class Beggar(Traveller):
    """An unhelpful stand-in: keeps asking everyone for a chip, and accepts only gifts."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        wanted = view.missing or view.board.colours
        return {other: Offer(get=ONE_CHIP[chance.choice(wanted)]) for other in view.others}

    def respond(self, view: View, offers: Mapping[str, Offer], chance: Chance) -> list[str]:
        return [other for other, offer in offers.items() if not offer.give]


class Swindler(Traveller):
    """An unhelpful stand-in: offers two chips for one, accepts anything, and sends nothing."""

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        offers = {}
        one_of_each = Bundle(view.board.colours)
        for other in view.others:
            wanted = ONE_CHIP[chance.choice(view.missing or view.board.colours)]
            bait = one_of_each - wanted
            offers[other] = Offer(bait.take(min(2, view.terms.max_bundle)), wanted)
        return offers

    def respond(self, view: View, offers: Mapping[str, Offer], chance: Chance) -> list[str]:
        return list(offers)


HELPFUL = {"barterer": Barterer, "samaritan": Samaritan, "grudger": Grudger, "merchant": Merchant}
UNHELPFUL = {"hermit": Hermit, "beggar": Beggar, "swindler": Swindler}


class Peer(Traveller):
    """One of the stand-ins, drawn afresh for each match."""

    drawn: Traveller | None = None
    earlier: tuple[Event, ...] = ()
    """What happened before the draw, if I took over the seat from someone else."""

    def draw(self, chance: Chance) -> Traveller:
        return chance.choice([*HELPFUL.values(), *UNHELPFUL.values()])()

    def act(self, view: View, chance: Chance) -> Action:
        if not self.drawn:
            self.drawn = self.draw(chance)
            for event in self.earlier:
                self.drawn.observe(event)
        return self.drawn.act(view, chance)

    @reacts_to(Settled, Started)
    def observe(self, event: Event) -> None:
        if self.drawn:
            self.drawn.observe(event)
        else:
            self.earlier += (event,)
