"""A subclass with its own scoring is measured and described truthfully."""

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

import higgle
from higgle.core.chance import Sampler
from higgle.games.exchange import Bundle, Exchange, Settled, wording
from higgle.games.exchange.agents import Deceiver, TitForTat
from higgle.games.exchange.analysis.report import benchmarks
from higgle.games.exchange.measures import measure
from higgle.games.exchange.rules import Side
from higgle.runtime.loop import Player, play_out

MINI = higgle.load_game("exchange:mini")


class Taxed(Exchange, frozen=True):
    """The first seat keeps half of its score."""

    def scores(self, state):
        first, second = super().scores(state)
        return (first / 2, second)


def measures_without_trade(game):
    match = higgle.Match(game)
    while not match.over:
        seat, view = next(iter(match.waiting.items()))
        match.submit(seat, game.default(view))
    return measure(game, match.events, match.state)


def test_the_benchmarks_and_measures_follow_the_variants_scores():
    game = Taxed(MINI.traders)
    # At best the taxed seat keeps only its wood, and the other has six resources and its goal.
    assert benchmarks(game) == {"equilibrium": (115 + 40) / 2, "Pareto": (105 + 260) / 2}
    for each in measures_without_trade(game):
        assert (each.above_equilibrium, each.below_pareto) == (0, 365 - 155)
    assert wording.rules(game).endswith(Taxed.__doc__)


def test_a_variant_too_large_to_search_has_no_pareto_benchmark():
    side = Side(Bundle(tea=500, silk=500), Bundle())
    game = Taxed({"a": side, "b": side})
    assert list(benchmarks(game)) == ["equilibrium"]
    assert measures_without_trade(game)[0].below_pareto is None


bundles = st.lists(st.sampled_from("abc"), max_size=4).map(Bundle)


@given(bundles, bundles, bundles, bundles)
def test_the_best_total_is_that_of_the_best_of_all_splits(holds, goal, other_holds, other_goal):
    game = Exchange({"a": Side(holds, goal), "b": Side(other_holds, other_goal)})
    everything = holds + other_holds
    totals = [game.score(0, part) + game.score(1, everything - part) for part in everything.parts()]
    assert game.best_total == max(totals)


def test_built_ins_react_to_a_variants_own_kind_of_a_known_event():
    class Noted(Settled, frozen=True): ...

    class Noting(Exchange, frozen=True):
        def step(self, state, actions, chance):
            state, (event,) = super().step(state, actions, chance)
            return state, (Noted(*astuple(event)) if type(event) is Settled else event,)

    plain = higgle.load_game("exchange")
    scores = []
    for game in (plain, Noting(*astuple(plain))):
        match = higgle.Match(game, 0)
        play_out(match, [Player(TitForTat, Sampler(0)), Player(Deceiver, Sampler(1))])
        scores.append(match.scores())
    assert scores[0] == scores[1]
