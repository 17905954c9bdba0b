"""The base class of agents for Colored Trails."""

from collections.abc import Iterable, Mapping
from reprlib import repr as brief
from typing import Any

from higgle.core import Agent, Chance, IllegalMove
from higgle.games.bundle import Bundle, Counts, Offer
from higgle.games.trails.values import NO_DEAL, Action, Propose, Respond, Send, View


class Traveller(Agent):
    """Answers the three questions of a turn. By default it proposes, accepts and sends nothing."""

    _game = "trails"
    _questions = ("propose", "respond", "send")

    def propose(self, view: View, chance: Chance) -> Mapping[str, Offer | None]:
        """An offer for each of `view.others` that should get one, by seat."""
        return {}

    def respond(self, view: View, offers: Mapping[str, Offer], chance: Chance) -> Iterable[str]:
        """The seats whose offers I accept. They read from my side, and there is at least one."""
        return ()

    def send(self, view: View, chance: Chance) -> Mapping[str, Counts]:
        """The chips to hand over, by seat. It is asked in every turn, deal or no deal."""
        return {}

    def act(self, view: View, chance: Chance) -> Action:
        if view.phase == "propose":
            offers = _by_seat(view, self.propose(view, chance), "Offer(give=..., get=...)")
            made = [(seat, offer) for seat, offer in offers if offer not in (None, NO_DEAL)]
            return Propose(tuple(made))
        if view.phase == "respond":
            received = view.offers
            if not received:
                return Respond()
            return Respond(_accepted_seats(view, self.respond(view, received, chance)))
        parcels = _by_seat(view, self.send(view, chance), '{"red": 1}')
        if not parcels:
            return Send()
        try:
            return Send(tuple([(seat, Bundle(chips)) for seat, chips in parcels if chips]))
        except (TypeError, ValueError) as error:
            raise IllegalMove(f"{brief(dict(parcels))} in turn {view.turn}, but {error}.") from None

    @classmethod
    def _question(cls, view: View) -> str:
        return view.phase if cls.act is Traveller.act else "act"


def _by_seat(view: View, answer: object, example: str) -> list[tuple[str, Any]]:
    """The items of a dict by seat, in the order of the seats. None counts as an empty dict."""
    if answer is None:
        return []
    if type(answer) is dict and len(answer) < 2:  # most answers, so it is kept short
        return list(answer.items())
    if not isinstance(answer, Mapping) or (isinstance(answer, Bundle) and answer):
        wanted = f'{{"{view.others[0]}": {example}}}'
        raise IllegalMove(
            f"{brief(answer)} in turn {view.turn}. Return a dict by seat, as in {wanted}."
        )
    return sorted(answer.items(), key=lambda pair: str(pair[0]))


def _accepted_seats(view: View, answer: object) -> tuple[str, ...]:
    """The accepted seats, from a list of them or from a dict of seat to yes or no."""
    if answer is None or (type(answer) is list and not answer):
        return ()
    if isinstance(answer, Mapping):
        answer = [seat for seat, accepted in answer.items() if accepted]
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        wanted = f'["{next(iter(view.offers))}"]'
        raise IllegalMove(
            f"{brief(answer)} in turn {view.turn}. Return a list of the seats to accept, as in "
            f"{wanted}."
        )
    return tuple(sorted(answer, key=str))
