from itertools import product

import pytest
from msgspec.structs import replace

import higgle
from higgle.core.chance import Sampler
from higgle.games.trails import Bundle, Offer, Settled
from higgle.games.trails.agents.behaviour import chance_of_keeping
from higgle.games.trails.agents.choices import PRINTED, Choices
from higgle.games.trails.agents.personality import MultiplePersonality, SinglePersonality
from higgle.games.trails.agents.traits import (
    COOPERATION,
    RELIABILITY,
    STRANGER,
    DiscountedMean,
    TraitEstimate,
)
from higgle.games.trails.agents.utility import Candidate, Evaluator, Utility, best_set
from higgle.games.trails.values import Talk

TYPES = ["".join(levels) for levels in product("LMH", repeat=2)]
SWAP = Offer(give={"blue": 1}, get={"green": 1})
HANDS = {"independent": "RGBBBB", "dependent": "RBBBB"}


def estimate(kind):
    return TraitEstimate(DiscountedMean(COOPERATION[kind[0]]), DiscountedMean(RELIABILITY[kind[1]]))


def believing(agent, *kinds):
    agent.estimates = {f"p{place}": estimate(kind) for place, kind in enumerate(kinds, 2)}
    return agent


def extra(offer):
    return offer.give.total() - offer.get.total()


def table_1(cooperation, role, other):
    """The chips given beyond those got: the most that is accepted, and what is proposed.

    None is no dealings.
    """
    by_cooperation = "LMH".index(other[0]) - 1
    return {
        ("L", "independent"): (-1, None),
        ("L", "dependent"): (-1, -1),
        ("M", "independent"): (-1, by_cooperation) if other[1] == "H" else (None, None),
        ("M", "dependent"): (by_cooperation,) * 2 if other[1] != "L" else (None, None),
        ("H", "independent"): (1, by_cooperation),
        ("H", "dependent"): (by_cooperation,) * 2 if "L" not in other else (None, None),
    }[cooperation, role]


@pytest.mark.parametrize("role", HANDS)
@pytest.mark.parametrize("mine", TYPES)
def test_each_cell_of_table_1_holds_toward_every_type(corridor, mine, role):
    view = corridor("RRG", HANDS[role], "").view(0)
    offers = [Offer({"blue": give}, {"green": get}) for give, get in ((1, 2), (1, 1), (2, 1))]
    for other in TYPES:
        agent, (most, proposed) = (
            believing(SinglePersonality(mine), other),
            table_1(mine[0], role, other),
        )
        accepted = [
            extra(offer) for offer in offers if agent.respond(view, {"p2": offer}, Sampler(0))
        ]
        made = {
            extra(offer)
            for seed in range(12)
            for offer in agent.propose(view, Sampler(seed)).values()
        }
        assert accepted == [each for each in (-1, 0, 1) if most is not None and each <= most], other
        assert made == ({proposed} - {None}), other


@pytest.mark.parametrize("mine", TYPES)
def test_promises_are_kept_never_sometimes_or_always_by_reliability(corridor, turn, mine):
    view = turn(corridor("RRG", "RBB", "G"), {"12": SWAP}, ["21"], steps=2).view(0)
    for other in TYPES:
        agent = believing(SinglePersonality(mine), other)
        share = sum(agent.send(view, Sampler(seed)) == view.promised for seed in range(100)) / 100
        assert {"L": share == 0, "M": 0.25 < share < 0.9, "H": share == 1}[mine[1]]


def test_medium_reliability_favours_the_reliable_and_the_uncooperative(corridor, turn):
    view = turn(corridor("RRG", "RBB", "G"), {"12": SWAP}, ["21"], steps=2).view(0)
    agents = {other: believing(SinglePersonality("HM"), other) for other in TYPES}
    kept = {
        other: sum(bool(agents[other].send(view, Sampler(seed))) for seed in range(100))
        for other in TYPES
    }
    for level, higher in product("LMH", "MH"):
        assert kept[level + higher] > kept[level + "L"]
        assert kept[higher + level] < kept["L" + level]
    assert all(0.4 <= chance_of_keeping("MM", other) < 0.8 for other in TYPES)


@pytest.mark.parametrize("seed", range(8))
def test_in_whole_matches_high_reliability_keeps_every_promise_and_low_sends_nothing(play, seed):
    match = play("trails:series", "sp:type=HH", "sp:type=MH", "sp:type=HL", "samaritan", seed=seed)
    sides = [
        side
        for event in match.events
        if isinstance(event, Settled)
        for side in (event, event.flipped())
    ]
    assert all(side.sent == side.promised for side in sides if side.seat in ("p1", "p2"))
    assert not any(side.sent for side in sides if side.seat == "p3")
    assert {side.seat for side in sides if side.promised} >= {"p1", "p3"}


@pytest.mark.parametrize(
    ("cooperation", "reliability", "kind"),
    [(0.29, 0.39, "LL"), (0.3, 0.4, "MM"), (0.59, 0.79, "MM"), (0.6, 0.8, "HH"), (0, 1, "LH")],
)
def test_the_bands_are_the_papers(cooperation, reliability, kind):
    assert TraitEstimate(DiscountedMean(cooperation), DiscountedMean(reliability)).type == kind


def test_an_estimate_is_the_discounted_mean_of_its_start_and_what_was_seen():
    deal = Talk("p2", theirs=SWAP, theirs_accepted=True)
    kept, broken = Settled("p1", deal, Bundle(), SWAP.get), Settled("p1", deal, Bundle(), Bundle())
    agent = SinglePersonality(discount=0.5)
    assert agent.estimate("p2").type == "MM"
    for event in (kept, broken, Settled("p1", Talk("p2"), Bundle(), Bundle())):
        agent.observe(event)
    assert agent.estimate("p2").cooperation.mean == pytest.approx(
        (0.45 / 8 + 1 / 4 + 1 / 2) / (15 / 8)
    )
    assert agent.estimate("p2").reliability.mean == pytest.approx((0.6 / 4 + 1 / 2) / (7 / 4))
    assert agent.estimate("p3") == STRANGER
    for _ in range(200):
        agent.observe(kept)
    assert agent.estimate("p2").type == "HH"


def test_an_agent_that_was_cheated_on_one_board_shuns_the_cheat_on_the_next(play):
    match = play("trails:mini", "sp:type=HH", "swindler", games=2)
    assert sum(event.sent.total() for event in match.events if isinstance(event, Settled)) == 1


def test_the_expected_value_and_the_utility_are_the_papers_formulas(corridor, turn):
    evaluator = Evaluator(turn(corridor("RGGR", "RBB", "GG")).view(0))
    nothing, green = Bundle(), Bundle(green=1)
    assert evaluator.value(nothing, nothing, 2) == pytest.approx(
        (1 - 2 / 5) * 400 + (-30 + 30) - 2.718282**2
    )
    assert evaluator.value(Bundle(blue=2), green, 2) == pytest.approx(
        (1 - 1 / 5) * 400 + (-30 + 20) - 1
    )
    assert evaluator.value(Bundle(red=1), green, 2) == pytest.approx(
        (1 - 2 / 5) * 400 + (-30 + 30) - 1
    )
    utility = Utility(Choices(w1=1, w2=2, w4=4), "HL", "H", estimate("MH")).of(7, -10)
    assert utility == pytest.approx((0.8 + 0.45) + 2 * (0.2 + 0.9) + 7 - 4 * 10)


def reweighed(kind, **changes):
    return type("Reweighed", (SinglePersonality,), {"choices": replace(PRINTED, **changes)})(kind)


@pytest.mark.parametrize(("changes", "chosen"), [({"w1": 0}, "p2"), ({"w2": 0}, "p3")])
def test_the_trait_weights_decide_who_gets_the_only_spare_chip(corridor, changes, chosen):
    agent = believing(reweighed("HH", **changes), "MH", "HM")
    assert agent.respond(
        corridor("RRG", "RB", "", "").view(0), {"p2": SWAP, "p3": SWAP}, Sampler(0)
    ) == [chosen]


def test_the_ramification_weight_decides_whether_a_gift_is_worth_making(corridor):
    view, plea = corridor("RRG", "RGBBB", "").view(0), {"p2": Offer(give={"blue": 3})}
    assert [reweighed("HH", w4=w4).respond(view, plea, Sampler(0)) for w4 in (1, 3)] == [[], ["p2"]]


def test_the_expected_value_ranks_what_table_1_allows(corridor):
    agent, view = SinglePersonality("HH"), corridor("RRG", "RB", "", "").view(0)
    assert agent.respond(
        view, {"p2": Offer({"blue": 1}, {"yellow": 1}), "p3": SWAP}, Sampler(0)
    ) == ["p3"]
    assert agent.respond(view, {"p2": Offer({"red": 1}, {"yellow": 1})}, Sampler(0)) == []


def test_the_best_set_is_the_best_of_all_sets_that_need_no_chip_twice():
    for seed in range(150):
        chance = Sampler(seed)

        def chips(most, chance=chance):
            return Bundle(red=chance.integer(0, most), blue=chance.integer(0, most))

        hand = chips(3)
        choices = [
            [Candidate(o, SWAP, chips(2), chance.integer(-2, 9)) for _ in range(seed % 4)]
            for o in "abc"
        ]
        sets = [
            list(filter(None, some)) for some in product(*([None, *options] for options in choices))
        ]
        fitting = [
            some for some in sets if sum((option.needs for option in some), Bundle()) <= hand
        ]
        total, chosen = best_set(choices, hand)
        assert list(chosen) in fitting
        assert (
            total
            == sum(o.utility for o in chosen)
            == max(sum(o.utility for o in some) for some in fitting)
        )


def test_mp_matches_personalities_as_in_table_2():
    matched = [believing(MultiplePersonality(), other).personality("p2") for other in TYPES]
    assert (
        " ".join(map("{}:{}".format, TYPES, matched))
        == "LL:LL LM:LM LH:LM ML:LL MM:LM MH:MM HL:LL HM:HM HH:MM"
    )


def test_mp_treats_each_opponent_as_the_matched_single_personality_would(corridor):
    view = corridor("RRG", "RBBBB", "", "", "").view(0)
    offers = believing(MultiplePersonality(), "HM", "MM", "MH").propose(view, Sampler(0))
    assert {other: extra(offer) for other, offer in offers.items()} == {"p2": 1, "p3": -1, "p4": 0}


def test_the_table_is_a_parameter(play):
    everyone = ",".join(f'{other}="HH"' for other in TYPES)
    matches = [
        play("trails:series", agent, 3, "barterer")
        for agent in (f"mp:table={{{everyone}}}", "sp:type=HH", "mp")
    ]
    assert matches[0].actions == matches[1].actions != matches[2].actions


@pytest.mark.parametrize("agent", ["sp:type=HX", "sp:discount=2", 'mp:table={MM="X"}'])
def test_a_parameter_out_of_range_is_refused(play, agent):
    with pytest.raises(higgle.BadInput, match="bad parameter"):
        play("trails", 4, agent)
