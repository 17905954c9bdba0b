from statistics import fmean

import pytest
from msgspec.structs import asdict

import higgle
from higgle.games.bundle import Bundle
from higgle.games.trails import Offer, Settled
from higgle.games.trails.agents import AGENTS, HELD_OUT, STAND_INS
from higgle.games.trails.agents.choices import PRINTED, calibration
from higgle.games.trails.agents.traits import PAPER_TYPES, TYPES
from higgle.games.trails.paper.calibration import SPACE
from higgle.games.trails.paper.variants import TUNING_STAND_INS, in_a_row, variant


def promises(match, other, board=None):
    """Whether p1 kept each promise that it made to that seat, on that board or on all."""
    kept, now = [], 1
    for event in match.history(0):
        now = getattr(event, "game", now)
        if isinstance(event, Settled) and event.other == other and event.promised:
            kept += [event.promised <= event.sent] if board in (None, now) else []
    return kept


def test_every_calibrated_value_and_every_uncalibrated_one_lies_in_the_space_that_is_searched():
    found = calibration()
    assert set(found.choices) == {*TYPES, "mp"}
    assert set(found.table.values()) <= set(found.table) == set(PAPER_TYPES)
    for choices in (PRINTED, *found.choices.values()):
        for name, value in asdict(choices).items():
            assert (list(value) if isinstance(value, tuple) else value) in SPACE[name]


def test_no_held_out_stand_in_is_met_in_tuning_and_all_of_them_play_differently(play):
    assert not set(HELD_OUT) & set(TUNING_STAND_INS)
    names = [*HELD_OUT, *TUNING_STAND_INS]
    plays = [
        tuple(
            tuple(play("trails:series", name, "swindler", "beggar", "samaritan", seed=seed).events)
            for seed in range(4)
        )
        for name in names
    ]
    assert len(set(plays)) == len(names)


def test_without_its_extension_the_calibrated_mp_is_the_agent_that_was_tuned(play):
    tuned = variant(in_a_row(calibration().table), calibration().choices["mp"])
    for seed in range(3):
        ours, theirs = (
            play("trails:series", agent, "barterer", "sp:type=HM", "swindler", seed=seed)
            for agent in ("mp:calibrated=true,probes=false", tuned)
        )
        assert ours.events == theirs.events


@pytest.mark.parametrize(("kind", "kept"), [("HL", {False}), ("HH", {True}), ("HM", {False, True})])
def test_a_calibrated_personality_keeps_its_promises_as_its_reliability_says(play, kind, kept):
    agent = f"sp:type={kind},calibrated=true"
    matches = [play("trails:all_dep_2", agent, "barterer", seed=seed) for seed in range(20)]
    assert {each for match in matches for each in promises(match, "p2")} == kept


def test_probing_it_cheats_all_but_those_who_punish_and_those_too_on_the_last_board(play):
    settings = {"games": 4, "dependency": "all_dep"}
    matches = [
        play("trails", "mp:calibrated=true", "mirror", "barterer", "hermit", seed=seed, **settings)
        for seed in range(8)
    ]

    def share_kept(other, board):
        return fmean(each for match in matches for each in promises(match, other, board))

    assert share_kept("p3", None) == share_kept("p2", 4) == 0
    assert share_kept("p2", 3) > 0.7


def test_probing_it_stops_paying_one_who_never_forgives_after_two_deals(play):
    for seed in range(8):
        match = play("trails:all_dep_2", "mp:calibrated=true", "avenger", seed=seed, games=6)
        assert sum(promises(match, "p2")) == 2


@pytest.mark.parametrize("game", ["trails:series", "trails:all_dep_2", "trails:mini"])
def test_no_new_agent_makes_a_fault(play, game):
    singles = [f"sp:type={kind},calibrated=true" for kind in TYPES]
    others = len(higgle.load_game(game).seats) - 1
    for seed, agent in enumerate(["mp:calibrated=true", *singles, *HELD_OUT, "turncoat", "mirror"]):
        for partner in ("mp:calibrated=true", STAND_INS[seed % len(STAND_INS)]):
            assert not play(game, agent, others, partner, seed=seed, max_bundle=1 + seed % 4).faults


def test_an_avenger_never_pays_again_and_a_mirror_does_once_it_is_paid(corridor, turn):

    swap = {"21": Offer(Bundle(blue=1), Bundle(green=1))}
    match = corridor("RRRRRR", "RRRRRGGG", "RRRRRBBB")
    turn(match, swap, ["12"])
    turn(match, swap, ["12"], {"21": {"blue": 1}})
    turn(match, swap, ["12"], steps=2)
    sent = {}
    for name in ("avenger", "mirror"):
        agent = AGENTS[name]()
        for event in match.history(0):
            agent.observe(event)
        sent[name] = agent.send(match.view(0), None)
    assert sent == {"avenger": {}, "mirror": {"p2": {"green": 1}}}


def test_one_command_calibrates_every_agent_and_a_second_call_finds_the_same(cli):
    line = ["calibrate", "trails", "--budget", 40, "--jobs", 1, "--out", "here", "--json"]
    first = cli(*line).json
    assert set(first["choices"]) == set(first["scores"]) == {*TYPES, "mp"}
    assert first["built_in"] is False
    assert cli(*line).json == first
    assert "only trails" in cli("calibrate", "crisis").stderr
