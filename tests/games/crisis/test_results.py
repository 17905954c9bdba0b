import pytest

import higgle
from higgle.games.crisis import Counteroffer, Crisis, Offer, Threat, solve
from higgle.games.crisis.analysis.report import benchmarks
from higgle.games.crisis.measures import measure


def test_the_measures_of_a_match_worked_out_by_hand(talks):
    table = talks()
    table.say(Offer({"pollution": 50}))
    table.say(Offer({"tac": 50}), answer="accept")
    table.say(Threat(), sanctions="impose")
    table.say(Offer({"tac": 40}))
    table.say(Counteroffer({"tac": 30, "canada_sanctions": False}))
    table.say(answer="accept")
    canada, spain = measure(table.game, table.match.events, table.match.state)
    assert (canada.ending, canada.period, canada.agreed_score, spain.agreed_score) == (
        "tac",
        1,
        600,
        670,
    )
    assert (canada.joint, canada.above_equilibrium, canada.below_pareto, spain.below_pareto) == (
        1270,
        40,
        10,
        20,
    )
    assert (canada.offers, canada.messages, canada.threats, canada.side_agreements) == (2, 3, 1, 1)
    assert (canada.imposed_sanctions, spain.imposed_sanctions) == (True, False)


def test_opting_out_is_no_agreement(talks):
    table = talks(first=1)
    table.say(opt_out=True)
    canada, spain = measure(table.game, table.match.events, table.match.state)
    assert (canada.ending, canada.other_opted_out, spain.opted_out) == (
        "spain_opts_out",
        True,
        True,
    )
    assert (canada.agreement, canada.agreed_score, canada.below_pareto) == (False, None, None)


def test_a_report_has_the_games_sections_even_if_nobody_agrees():
    page = (
        higgle.tournament("crisis", "hardliner", repeats=1, out="run")
        .report()
        .read_text(encoding="utf-8")
    )
    assert "How crises ended" in page and "No match ended in agreement" in page


def test_the_reproduction_tests_the_example_and_claims_nothing_about_people(cli, tmp_path):
    result = cli("reproduce", "crisis", "--quick", "--json").json

    def verdicts(start):
        return [claim["holds"] for claim in result["claims"] if claim["claim"].startswith(start)]

    assert verdicts("Worked example") == [True] * 6
    assert verdicts("Two equilibrium agents") == [True] * 2
    assert verdicts("With people") == [None] * 6
    assert len(verdicts("Simulation")) == 5
    notes = " ".join(claim["note"] for claim in result["claims"])
    assert notes.count("chosen with this result in view") == 2
    assert "it holds in 1 of 2 cases" in notes  # costs above the gains leave no early agreement
    assert "This is a simulation" in (tmp_path / result["report"]).read_text(encoding="utf-8")


def test_exact_analysis_can_ask_how_a_crisis_ends():
    agreed = higgle.explore(
        "crisis", 2, "equilibrium", settings={"periods": 1, "side_issues": False}
    )
    assert (
        agreed.ask('P=? [F "agreed_tac" & tac=39]')
        == agreed.ask("P=? [F tac=1]")
        == pytest.approx(0.5)
    )
    forced = higgle.explore("crisis", "gambler:risk=20", "conceder", settings={"periods": 1})
    assert forced.ask('P=? [F "canada_opts_out" & "opt_out" & !"sanctions"]') == pytest.approx(1)


def test_a_game_with_its_own_scores_is_not_compared_with_the_disputes_equilibrium(talks):
    class Taxed(Crisis, frozen=True):
        def scores(self, state):
            return tuple(score / 2 for score in super().scores(state))

    table = talks(side_issues=False)
    table.say(Offer({"tac": 34}))
    table.say(answer="accept")
    taxed = Taxed(table.game.dispute, side_issues=False)
    canada, _ = measure(taxed, table.match.events, table.match.state)
    assert (canada.agreed_score, canada.joint) == (535 / 2, (535 + 750) / 2)
    assert (canada.above_equilibrium, canada.below_pareto, benchmarks(taxed)) == (None, None, {})
    with pytest.raises(higgle.BadInput, match="Taxed has its own scores"):
        solve(taxed)
