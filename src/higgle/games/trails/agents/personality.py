"""The single-personality and multiple-personality agents (Talman et al., sections 4 and 5)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from higgle.core import Chance
from higgle.core.agent import reacts_to
from higgle.games.bundle import NOTHING, Bundle, Offer
from higgle.games.trails.agents import behaviour
from higgle.games.trails.agents.beliefs import UNKNOWN, ChipBeliefs
from higgle.games.trails.agents.choices import PRINTED, Choices, Personality, calibration
from higgle.games.trails.agents.traits import (
    COOPERATION,
    UNTRIED,
    Reaction,
    TraitEstimate,
    first_estimate,
)
from higgle.games.trails.agents.utility import (
    RAMIFICATION,
    Candidate,
    Evaluator,
    Utility,
    best_set,
    optimal,
)
from higgle.games.trails.traveller import Traveller
from higgle.games.trails.values import Action, Event, Settled, Started, View

Discount = Annotated[float, Meta(ge=0, le=1)]

TABLE_2: Mapping[Personality, Personality] = {
    "LL": "LL",
    "LM": "LM",
    "LH": "LM",
    "MM": "LM",
    "MH": "MM",
    "HM": "HM",
    "HH": "MM",
}
"""The personality to take on toward each estimated type."""


class PersonalityAgent(Traveller):
    """Estimates each opponent's traits. Table 1 says which actions to rank by their utility."""

    discount: float | None = None
    # Both are replaced and never changed, so these empty ones are safe to share.
    estimates: Mapping[str, TraitEstimate] = {}
    beliefs: Mapping[str, ChipBeliefs] = {}

    @property
    def choices(self) -> Choices:
        raise NotImplementedError

    def personality(self, other: str) -> str:
        """My own, toward that seat."""
        raise NotImplementedError

    def estimate(self, other: str) -> TraitEstimate:
        return self.estimates.get(other) or first_estimate(self.choices)

    def propose(self, view: View, chance: Chance) -> dict[str, Offer]:
        evaluator = Evaluator(view)
        options = []
        for other in view.others:
            mine = self.personality(other)
            offers = self._proposals(evaluator, other, mine, chance)
            if offers:
                considerate = [behaviour.generosity(offer) >= 0 for offer in offers]
                options.append(optimal(self._weigh(evaluator, other, mine, offers, considerate)))
        _, chosen = best_set(options, evaluator.path.spare)
        return {each.other: each.offer for each in chosen}

    def respond(self, view: View, offers: Mapping[str, Offer], chance: Chance) -> list[str]:
        evaluator = Evaluator(view)
        proposed = view.proposed
        options = []
        for other, offer in offers.items():
            mine = self.personality(other)
            feasible = offer.give <= view.mine
            if (feasible or not _pays(mine)) and self._may_accept(evaluator, other, mine, offer):
                for candidate in self._weigh(evaluator, other, mine, [offer], [feasible]):
                    is_my_own = offer == proposed.get(other)
                    options.append([candidate._replace(needs=NOTHING) if is_my_own else candidate])
        if not options:
            return []
        # Chips that I have offered stay set aside, since those offers are being answered right now.
        pledged = NOTHING
        for other, offer in proposed.items():
            if _pays(self.personality(other)):
                pledged += offer.give
        # Each was weighed alone, so only a single exchange may use a chip of my path.
        alone = len(options) == 1 and not options[0][0].needs & pledged
        budget = view.mine if alone else evaluator.path.spare
        _, chosen = best_set(options, budget - pledged)
        return [each.other for each in chosen]

    def send(self, view: View, chance: Chance) -> dict[str, Bundle]:
        kept = {}
        for other, chips in view.promised.items():
            mine = self.personality(other)
            theirs = self.estimate(other).type
            if chance.flip(behaviour.chance_of_keeping(mine, theirs, self.choices.keeping)):
                kept[other] = chips
        if sum(kept.values(), NOTHING) <= view.mine:
            return kept
        return self._most_useful(view, kept)

    @reacts_to(Settled, Started)
    def observe(self, event: Event) -> None:
        if type(event) is Settled:
            other = event.talk.other
            choices = self.choices
            discount = choices.discount if self.discount is None else self.discount
            estimate = self.estimate(other).after(event, discount, choices.evidence)
            self.estimates = {**self.estimates, other: estimate}
            beliefs = self.beliefs.get(other, UNKNOWN).after(event)
            self.beliefs = {**self.beliefs, other: beliefs}
        elif type(event) is Started:
            self.beliefs = {}

    def _proposals(
        self, evaluator: Evaluator, other: str, mine: str, chance: Chance
    ) -> Sequence[Offer]:
        """The offers to consider. They leave out the chips that a third player has asked for.

        If I lack nothing and have been asked for nothing, I begin as often as my cooperation says.
        """
        view = evaluator.view
        path = evaluator.path
        choices = self.choices
        most = view.terms.max_bundle
        row = behaviour.row(mine, dependent=bool(path.missing))
        grades = choices.buying if path.missing else choices.selling
        greed = most if choices.begs else 1
        generosities = behaviour.may_propose(row, self.estimate(other).type, greed, grades)
        if not generosities:
            return ()
        beliefs = self.beliefs.get(other, UNKNOWN)
        spare = path.spare
        for talk in view.talks:
            if talk.other != other and talk.other in self.beliefs:
                spare -= self.beliefs[talk.other].wants
        spare |= path.spare & beliefs.wants
        if path.missing:
            colours = evaluator.useful_colours() if choices.detours else path.missing
            requests = beliefs.requests(path.missing, colours, most, choices.asks_for_all)
            return beliefs.purchases(requests, spare, generosities, most)
        if beliefs.wants & spare or (
            spare and choices.begins and chance.flip(COOPERATION[mine[0]])
        ):
            palette = view.board.colours
            shift = view.turn % len(palette)
            return beliefs.favours(spare, generosities, most, palette[shift:] + palette[:shift])
        return ()

    def _may_accept(self, evaluator: Evaluator, other: str, mine: str, offer: Offer) -> bool:
        choices = self.choices
        row = behaviour.row(mine, dependent=bool(evaluator.lacking))
        given = behaviour.generosity(offer)
        if choices.need and evaluator.is_needed(offer.get):
            given -= choices.need
        return behaviour.may_accept(row, self.estimate(other).type, given, choices.accepting)

    def _weigh(
        self,
        evaluator: Evaluator,
        other: str,
        mine: str,
        offers: Sequence[Offer],
        considerate: Sequence[bool],
    ) -> list[Candidate]:
        """The exchanges whose utility is positive. Each one's EV is its gain over no exchange."""
        choices = self.choices
        utility = Utility(choices, mine, mine[0], self.estimate(other))
        before = evaluator.value(NOTHING, NOTHING, choices.goal)
        candidates = []
        for offer, is_considerate in zip(offers, considerate, strict=True):
            give = offer.give if _pays(mine) else NOTHING
            gain = evaluator.value(give, offer.get, choices.goal) - before
            worth = utility.of(gain, RAMIFICATION if is_considerate else -RAMIFICATION)
            if worth > 0:
                candidates.append(Candidate(other, offer, give, worth))
        return candidates

    def _most_useful(self, view: View, promises: Mapping[str, Bundle]) -> dict[str, Bundle]:
        """Those to keep when my chips do not cover them all."""
        evaluator = Evaluator(view)
        options = []
        for other, chips in promises.items():
            mine = self.personality(other)
            value = evaluator.value(chips, view.expected.get(other, NOTHING), self.choices.goal)
            utility = Utility(self.choices, mine, mine[1], self.estimate(other))
            worth = max(utility.of(value, RAMIFICATION), 1.0)
            options.append([Candidate(other, Offer(chips), chips, worth)])
        _, chosen = best_set(options, view.mine)
        return {each.other: each.needs for each in chosen}


def _pays(personality: str) -> bool:
    """Whether it ever keeps a promise."""
    return personality[1] != "L"


@dataclass
class SinglePersonality(PersonalityAgent):
    """Has one level of cooperation and one of reliability, such as HM, toward everyone."""

    type: Personality = "MM"
    discount: Discount | None = None
    calibrated: bool = False

    @property
    def choices(self) -> Choices:
        return calibration().choices[self.type] if self.calibrated else PRINTED

    def personality(self, other: str) -> str:
        return self.type


@dataclass
class MultiplePersonality(PersonalityAgent):
    """Takes on, toward each opponent, the personality that Table 2 matches to its estimate."""

    table: dict[Personality, Personality] = field(default_factory=dict)
    """Entries that replace the paper's, or the calibrated ones. A type in neither gets LL."""
    discount: Discount | None = None
    calibrated: bool = False
    """It also turns on `probes`, unless that is given."""
    probes: bool | None = None
    """An extension that replaces the usual table. It breaks its promises to see who punishes that.

    It is HH toward those who do, while that wins them back and another board follows, or else HL.
    """

    reactions: Mapping[str, Reaction] = field(default_factory=dict, init=False)
    is_last_board: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.probes is None:
            self.probes = self.calibrated

    @property
    def choices(self) -> Choices:
        if not self.calibrated:
            return PRINTED
        return calibration().choices["HL" if self.probes else "mp"]

    def personality(self, other: str) -> str:
        estimated = self.estimate(other).type
        if estimated in self.table:
            return self.table[estimated]
        if self.probes:
            reaction = self.reactions.get(other, UNTRIED)
            return "HH" if reaction.rewards_honesty and not self.is_last_board else "HL"
        usual = calibration().table if self.calibrated else TABLE_2
        return usual.get(estimated, "LL")

    def act(self, view: View, chance: Chance) -> Action:
        if self.probes:
            self.is_last_board = view.game == view.terms.games
        return super().act(view, chance)

    @reacts_to(Settled, Started)
    def observe(self, event: Event) -> None:
        super().observe(event)
        if self.probes and type(event) is Settled:
            reaction = self.reactions.get(event.other, UNTRIED).after(event)
            self.reactions = {**self.reactions, event.other: reaction}
