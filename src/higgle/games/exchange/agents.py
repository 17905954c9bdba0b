"""The built-in agents of the exchange game.

Section numbers are those of Manistersky, Lin and Kraus.
"""

from dataclasses import dataclass

from higgle.core import Chance
from higgle.core.agent import reacts_to
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.exchange.trader import Trader
from higgle.games.exchange.values import Event, Proposed, Settled, View


class Equilibrium(Trader):
    """Never sends, which is all that backward induction asks of it (section 3.2)."""


class Honest(Trader):
    """Swaps need for need, takes any deal that helps it, and keeps its word."""

    last = Offer()
    """The other's last offer. It hints at what the other needs and can spare, if that is hidden."""

    def propose(self, view: View, chance: Chance) -> Offer | None:
        return self.draft(view, view.missing, self.needed(view))

    def respond(self, view: View, offer: Offer, chance: Chance) -> bool:
        after = view.mine - offer.give + offer.get
        return offer.give <= view.spare and worth(view, after) > worth(view, view.mine)

    def send(self, view: View, chance: Chance) -> Bundle:
        return view.promised & view.mine

    @reacts_to(Proposed, Settled)
    def observe(self, event: Event) -> None:
        if isinstance(event, Proposed):
            if event.offer and not event.by_me:
                self.last = event.offer
        elif isinstance(event, Settled) and (event.sent or event.received):
            self.last = Offer(self.last.give - event.sent, self.last.get - event.received)

    def needed(self, view: View) -> Bundle:
        """What the other lacks for its goal."""
        if view.theirs is None or view.their_goal is None:
            return self.last.give
        return view.their_goal - view.theirs

    def draft(self, view: View, missing: Bundle, needed: Bundle) -> Offer | None:
        """Swaps need for need. A side that needs nothing gets one resource more than it gives."""
        if not (missing or needed):
            return None
        spare = view.spare
        theirs = their_spare(view)
        give = needed & spare
        get = missing if theirs is None else missing & theirs
        if get and not give:
            give = spare.take(get.total() + 1)
        elif give and not get:
            available = self.last.get if theirs is None else theirs
            get = available.take(give.total() + 1)
        return Offer(give, get) if give and get else None


class Deceiver(Trader):
    """Offers all that it can spare, accepts anything, and sends nothing (section 3.2)."""

    def propose(self, view: View, chance: Chance) -> Offer | None:
        theirs = their_spare(view)
        get = view.missing
        if theirs is not None:
            get = (get & theirs) or theirs.take(2)
        return Offer(view.spare, get) if get else None

    def respond(self, view: View, offer: Offer, chance: Chance) -> bool:
        return True


class TitForTat(Honest):
    """Keeps its first agreement, and each later one if the other kept the last (section 2)."""

    wronged = False

    def send(self, view: View, chance: Chance) -> Bundle:
        return NOTHING if self.wronged else super().send(view, chance)

    @reacts_to(Proposed, Settled)
    def observe(self, event: Event) -> None:
        super().observe(event)
        if isinstance(event, Settled) and event.expected:
            self.wronged = not event.expected <= event.received


class Random(Trader):
    """Offers random swaps of one for one, accepts half the time, and keeps half its promises."""

    def propose(self, view: View, chance: Chance) -> Offer | None:
        theirs = view.goal if view.theirs is None else view.theirs
        if not (view.mine and theirs):
            return None
        return Offer(Bundle({chance.choice(view.mine): 1}), Bundle({chance.choice(theirs): 1}))

    def respond(self, view: View, offer: Offer, chance: Chance) -> bool:
        return chance.flip(0.5)

    def send(self, view: View, chance: Chance) -> Bundle:
        if view.promised and chance.flip(0.5):
            return view.promised & view.mine
        return NOTHING


class Endgame(Honest):
    """Honest until it holds its goal. From then on it still makes deals, but sends nothing."""

    def send(self, view: View, chance: Chance) -> Bundle:
        return super().send(view, chance) if view.missing else NOTHING


@dataclass
class Guarded(Honest):
    """Honest, with any of the four protections that the paper's students used (section 6.2)."""

    punish: bool = False
    one_at_a_time: bool = False
    postpone: bool = False
    suspicious: bool = False

    distrusts = False
    owed = NOTHING

    def propose(self, view: View, chance: Chance) -> Offer | None:
        if self.distrusts or self.owed:
            return None
        if self.one_at_a_time:
            can_give = self.needed(view) & view.spare
            return self.draft(view, view.missing.take(1), can_give.take(1))
        return super().propose(view, chance)

    def respond(self, view: View, offer: Offer, chance: Chance) -> bool:
        if self.suspicious and too_generous(view, offer):
            self.distrusts = True
        if self.distrusts or self.owed:
            return False
        if self.one_at_a_time:
            many_for_many = offer.give.total() > 1 and offer.get.total() > 1
            if many_for_many or (offer.give & self.needed(view)).total() > 1:
                return False
        return super().respond(view, offer, chance)

    def send(self, view: View, chance: Chance) -> Bundle:
        due = self.owed if self.postpone else view.promised
        return due & view.mine

    @reacts_to(Proposed, Settled)
    def observe(self, event: Event) -> None:
        super().observe(event)
        if isinstance(event, Settled):
            paid = event.expected <= event.received
            if self.punish and not paid:
                self.distrusts = True
            if self.postpone:
                # Whoever had the seat before may have paid on time, and nothing is paid twice.
                sent_on_time = event.sent - self.owed
                self.owed = event.promised - sent_on_time if paid else NOTHING


@dataclass
class Punisher(Guarded):
    """Trades no more with a partner that has once sent less than it promised."""

    punish: bool = True


@dataclass
class OneAtATime(Punisher):
    """Trades one needed resource in a round, and stops once it is deceived (section 3.2)."""

    one_at_a_time: bool = True


@dataclass
class Postponer(Guarded):
    """Pays a round late, and only once it has been paid."""

    postpone: bool = True


@dataclass
class Suspicious(Guarded):
    """Trades no more with a partner whose offer was too good to be true."""

    suspicious: bool = True


def their_spare(view: View) -> Bundle | None:
    """What the other holds beyond its goal, or None if that is hidden."""
    if view.theirs is None or view.their_goal is None:
        return None
    return view.theirs - view.their_goal


def worth(view: View, holdings: Bundle) -> float:
    """The score of these holdings, but with the goal's bonus shared out over its resources."""
    lacking = (view.goal - holdings).total() / max(1, view.goal.total())
    return holdings.total() * view.resource_score + (1 - lacking) * view.goal_score


def too_generous(view: View, offer: Offer) -> bool:
    """Whether it is over three for one, or all the other's spares for at least two fewer."""
    give = offer.give.total()
    get = offer.get.total()
    spare = their_spare(view)
    offers_all = spare is not None and spare <= offer.get
    return get > 3 * max(1, give) or (offers_all and get >= give + 2)


AGENTS = {
    "equilibrium": Equilibrium,
    "honest": Honest,
    "deceiver": Deceiver,
    "tit_for_tat": TitForTat,
    "random": Random,
    "endgame": Endgame,
    "punisher": Punisher,
    "one_at_a_time": OneAtATime,
    "postponer": Postponer,
    "suspicious": Suspicious,
}
