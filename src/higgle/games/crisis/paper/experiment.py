"""The paper's worked example, and its two agents against simulated partners.

Its results with people are not tested.
"""

import polars as pl
from msgspec.structs import replace

from higgle.games.crisis.paper import sensitivity
from higgle.games.crisis.sentences import format_points
from higgle.games.crisis.solving.documents import array_table
from higgle.games.crisis.solving.plots import array_figure
from higgle.games.crisis.solving.solution import Solution, solve
from higgle.reports.claims import Claim, Effort, Reproduction, above
from higgle.reports.document import Section, Table, number, percent
from higgle.reports.run import Run
from higgle.reports.statistics.intervals import estimate
from higgle.tournaments.tournament import tournament

REPEATS, QUICK_REPEATS = 200, 3
AGENTS = ("equilibrium", "diplomat")
GAMBLERS = tuple(f"gambler:risk={risk}" for risk in (2, 3, 4, 5))
"""Within what the diplomat allows for, and beyond it."""
OTHERS = ("hardliner", "conceder", "random")
PARTNERS = (*OTHERS, *GAMBLERS)

PAPER_OFFERS = {
    (15, "canada"): "TAC 1 (630, 560)",
    (15, "spain"): "TAC 39 (440, 940)",
    (14, "canada"): "TAC 21",
    (14, "spain"): "TAC 21",
    (1, "canada"): "TAC 34 (535, 750)",
    (1, "spain"): "TAC 34 (535, 750)",
}
WITH_PEOPLE = {
    "As Spain, the agent gets more from agreements than people do": "845 against 723",
    "As Canada, it gets as much from agreements as people do": "607 against 612",
    "Agreements with the agent have a higher sum than those between people": "1439 against 1336",
    "Over all outcomes, it beats people as Spain": "t = -2.51, p < 0.05",
    "Over all outcomes, it matches people as Canada": "no significant difference",
    "People who face the bare equilibrium strategy often end with no agreement": "no figure given",
}


def reproduce(effort: Effort) -> Reproduction:
    repeats = QUICK_REPEATS if effort.quick else REPEATS

    def run(name: str, *agents: str, side_issues: bool) -> Run:
        return tournament(
            "crisis",
            *agents,
            settings={"side_issues": side_issues},
            repeats=repeats,
            seed=effort.seed,
            jobs=effort.jobs,
            out=effort.folder / name,
            progress=effort.progress,
        )

    example = solve(settings={"side_issues": False})
    bare = run("example", "equilibrium", side_issues=False).measures()
    field = run("sparring", *AGENTS, *PARTNERS, side_issues=True).measures()
    rows = _with_partners(field)
    sparring = rows.filter(pl.col("agent").is_in(AGENTS), pl.col("partner").is_in(PARTNERS))
    cases = sensitivity.cases(effort)
    without, with_side_issues = _agreement_claims(
        bare, rows.filter(agent="equilibrium", partner="equilibrium")
    )
    others = sparring.filter(pl.col("partner").is_in(OTHERS))
    claims = [
        *_example_claims(example),
        without,
        replace(with_side_issues, note=sensitivity.side_issues_note(cases)),
        _simulation_claim(others, "the partners that are no gamblers"),
    ]
    for gambler in GAMBLERS:
        tested = _simulation_claim(sparring.filter(partner=gambler), gambler)
        if gambler == "gambler:risk=3":
            tested = replace(tested, note=f"{tested.note} {sensitivity.risk_note(cases)}")
        claims.append(tested)
    for claim, paper in WITH_PEOPLE.items():
        claims.append(Claim(f"With people: {claim[0].lower()}{claim[1:]}", paper, None, None))
    derived = (
        "The paper prints no utilities. Those of a catch and the three values of opting out are "
        "taken from this example, so what is tested is that backward induction over them gives "
        "its offers. The points of the side issues are ours, and were chosen so that with them "
        "too the equilibrium is an agreement in period 1."
    )
    return Reproduction(
        "The fishing dispute",
        claims,
        [
            Section(
                "The worked example, without side issues",
                [derived, array_figure(example), *array_table(example)],
            ),
            _sparring(sparring, repeats, effort.seed),
            sensitivity.section(cases),
        ],
    )


def _with_partners(measures: pl.DataFrame) -> pl.DataFrame:
    """Adds the column `partner`: the agent in the other seat."""
    canada = measures.filter(seat="canada")
    spain = measures.filter(seat="spain")
    return pl.concat(
        own.join(other.select("match", partner="agent"), on="match")
        for own, other in ((canada, spain), (spain, canada))
    )


def _example_claims(example: Solution) -> list[Claim]:
    claims = []
    for (period, seat), paper in PAPER_OFFERS.items():
        plan = example.stages[period - 1].plans[example.scenario.seats.index(seat)]
        ours = f"TAC {plan.terms.get('tac')} ({', '.join(map(format_points, plan.utilities))})"
        holds = paper in (ours, ours.partition(" (")[0])
        claims.append(
            Claim(f"Worked example: {seat.title()}'s offer in period {period}", paper, ours, holds)
        )
    return claims


def _agreement_claims(bare: pl.DataFrame, whole: pl.DataFrame) -> list[Claim]:
    """One match that goes on past period 1 is evidence enough against "always"."""
    claims = []
    for name, rows in (("without", bare), ("with", whole)):
        share = rows.filter("agreement", period=1).height / rows.height
        scores = estimate(rows, "score", ["seat"])
        means = ", ".join(format_points(scores[seat].mean) for seat in ("canada", "spain"))
        claim = f"Two equilibrium agents agree in period 1, {name} side issues"
        claims.append(Claim(claim, "always", f"{percent(share)} of matches ({means})", share == 1))
    return claims


def _simulation_claim(sparring: pl.DataFrame, partners: str) -> Claim:
    agreed = estimate(sparring, "agreement", ["agent"], "seat")
    scores = estimate(sparring, "score", ["agent"], "seat")
    more = agreed["diplomat"] - agreed["equilibrium"]
    gain = scores["diplomat"] - scores["equilibrium"]
    return Claim(
        f"Simulation: with {partners}, diplomat reaches more agreements than equilibrium",
        "not in the paper",
        f"{agreed['diplomat'].mean:.0%} against {agreed['equilibrium'].mean:.0%}",
        above(more),
        f"the paired difference is {more:+.0%}. Its mean score is {scores['diplomat'].mean:.1f} "
        f"against {scores['equilibrium'].mean:.1f}, a difference of {gain:+.1f}.",
    )


def _sparring(sparring: pl.DataFrame, repeats: int, seed: int) -> Section:
    rows = []
    for partner in PARTNERS:
        for agent in AGENTS:
            own = sparring.filter(agent=agent, partner=partner)
            scores = estimate(own, "score", ["seat"])
            agreed, period, joint = own.select(pl.mean("agreement", "period", "joint")).row(0)
            by_seat = (f"{scores[seat]:.0f}" for seat in ("canada", "spain"))
            rows.append(
                [partner, agent, *by_seat, percent(agreed), number(period, 10), number(joint)]
            )
    note = (
        f"This is a simulation, and says nothing of how people play. Each pairing plays {repeats} "
        f"matches in each seat, with side issues and seed {seed}. Means are over all outcomes, "
        "both seats count equally, and brackets hold 95% intervals."
    )
    columns = ["Partner", "Agent", "As Canada", "As Spain", "Agreements", "Period", "Sum of both"]
    return Section(
        "Simulation: equilibrium and diplomat with the sparring partners",
        [note, Table(columns, rows, 2)],
    )
