import polars as pl
import pytest

import higgle
from higgle.games.trails import Settled
from higgle.games.trails.agents import SINGLES, STAND_INS
from higgle.games.trails.matching import derive_table
from higgle.games.trails.paper import designs, gap
from higgle.games.trails.paper.experiment import _above, _best


def test_the_derived_table_names_the_best_reply_to_each_type_and_an_mp_can_play_by_it():
    matching = derive_table(["LL", "HH", "HL"], repeats=3, jobs=1, out="matching")
    rows = higgle.load("matching").scores()
    pairs = rows.join(rows, "match").filter(pl.col("seat") != pl.col("seat_right"))
    for other, mine in matching.table.items():
        means = dict(
            pairs.filter(agent_right=f"sp:type={other}")
            .group_by("agent")
            .agg(pl.mean("score"))
            .rows()
        )
        assert (
            means[f"sp:type={mine}"]
            == max(means.values())
            == pytest.approx(3 * matching.scores[other][mine].mean)
        )
    assert matching.table["HH"] != "LL"
    assert higgle.play("trails:mini", matching.agent, "hermit").faults == ()


def test_a_claim_holds_or_fails_only_if_its_whole_interval_is_on_one_side():
    def scores(*leads):
        rows = []
        for repeat, lead in enumerate(leads * 10):
            rows += [(repeat, name, 100.0) for name in designs.CLASSES[1:]]
            rows.append((repeat, "mp", 100.0 + lead))
        boards = pl.DataFrame(rows, ["repeat", "class", "score"], orient="row")
        return designs.DesignResults(boards, pl.DataFrame(), len(rows)).scores("class")

    ahead, behind, unclear = scores(9, 10, 11), scores(-9, -10, -11), scores(50, -45, 1)
    verdicts = [_best("", "", means, "").holds for means in (ahead, behind, unclear)]
    assert verdicts == [True, False, None]
    assert _above("", "", ahead, "helpful sp", "mp").holds is False


def test_the_reproduction_plays_every_design_and_explains_what_fails(cli):
    result = cli("reproduce", "trails", "--quick", "--jobs", 1, "--out", "here", "--json").json
    claims = {claim["claim"]: claim for claim in result["claims"]}
    assert len(claims) == 16
    for claim in claims.values():
        assert bool(claim["note"]) == (claim["holds"] is False)
        assert claim["calibrated"]["claim"] == claim["claim"]
    assert any(claim["calibrated"]["ours"] != claim["ours"] for claim in claims.values())
    assert claims["mp proposes more swaps to the helpful"]["holds"] is not False
    assert claims["Series of six: mp dips from game 2 to game 4"]["holds"] is None
    seats = higgle.load("here/three-paper-1").scores()
    families = seats.group_by("match").agg(
        pl.col("agent").is_in(names).sum().alias(str(names))
        for names in (["mp"], SINGLES, STAND_INS)
    )
    assert set(families.drop("match").rows()) == {(1, 2, 1)}
    assert seats["match"].n_unique() // 2 * designs.REPEATS["three"] * len(designs.ORDERS) == 1_680
    with open(result["report"], encoding="utf-8") as file:
        page = file.read()
    assert all(f"Table {number}:" in page for number in range(2, 7))
    assert "What we learned" in page and "Ablation" in page


def test_the_accounts_of_the_gap_add_up_to_the_score_and_show_who_was_cheated():
    played = higgle.play("trails:series", "barterer", 3, "swindler", seed=1)
    accounts = gap._accounts(played, 0)
    assert sum(accounts[each] for each in gap.ACCOUNTS) == played.scores["p1"]
    assert accounts["Chips received"] == accounts["Chips given to those who pay"] == 0
    sent = sum(
        event.sent.total()
        for event in higgle.Match.replay(played.record).history(0)
        if isinstance(event, Settled)
    )
    assert accounts["Chips given to those who never pay"] == -10 * sent < 0
