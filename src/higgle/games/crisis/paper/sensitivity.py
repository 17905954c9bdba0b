"""The results over a range of the two inputs that were chosen with them in view.

Those are the points of the side issues, and the gambler's attitude to risk.
"""

from itertools import product
from typing import Any, NamedTuple

import polars as pl

from higgle.games.crisis.rules import Crisis
from higgle.reports.claims import Effort, above
from higgle.reports.document import Section, Table, counted, percent
from higgle.reports.statistics.intervals import Estimate, estimate
from higgle.tournaments.tournament import tournament

FACTORS = (0.25, 1, 4)
RISKS = (0, 1, 2, 3, 4, 6)
REPEATS, QUICK_REPEATS = 30, 2


class Case(NamedTuple):
    """The results with the gains and the costs of the subsidy and the cut multiplied."""

    gains: float
    costs: float
    agreed_at_once: float
    """The share of matches in which two equilibrium agents agree in period 1."""
    more_agreements: dict[int, Estimate]
    """By the gambler's risk, the diplomat's share of agreements less that of `equilibrium`."""


def cases(effort: Effort) -> list[Case]:
    pairs = [(1, 1), (1, 4)] if effort.quick else product(FACTORS, FACTORS)
    return [_case(effort, gains, costs) for gains, costs in pairs]


def side_issues_note(found: list[Case]) -> str:
    holding = sum(case.agreed_at_once == 1 for case in found)
    return (
        "the side issues' points were chosen with this result in view. With their gains and costs "
        f"each from {min(FACTORS):g} to {max(FACTORS):g} times as large, it holds in {holding} of "
        f"{counted(len(found), 'case')}."
    )


def risk_note(found: list[Case]) -> str:
    counts = []
    for risk in RISKS:
        holding = sum(bool(above(case.more_agreements[risk])) for case in found)
        counts.append(f"{holding} at risk {risk}")
    return (
        "The gambler's default risk, 3, was chosen with this result in view. Of "
        f"{counted(len(found), 'case')} of the side issues' points, the diplomat clearly reaches "
        f"more agreements in {', '.join(counts)}."
    )


def section(found: list[Case]) -> Section:
    rows = []
    for case in found:
        leads = [f"{case.more_agreements[risk]:+z.0%}" for risk in RISKS]
        rows.append([f"{case.gains:g}", f"{case.costs:g}", percent(case.agreed_at_once), *leads])
    about = (
        "Each row multiplies what the subsidy and the cut in pollution give to one side, and what "
        "they cost the other. It shows how often two equilibrium agents agree in period 1. Then, "
        "for a gambler of each risk, it shows the diplomat's share of agreements less that of "
        "equilibrium."
    )
    columns = ["Gains", "Costs", "Period 1", *(f"Risk {risk}" for risk in RISKS)]
    title = "Over a range of the side issues' points and the gambler's risk"
    return Section(title, [about, Table(columns, rows, 2)])


def _case(effort: Effort, gains: float, costs: float) -> Case:
    run = tournament(
        "crisis",
        "equilibrium",
        "diplomat",
        against=["equilibrium", *(f"gambler:risk={risk}" for risk in RISKS)],
        settings=_multiplied(gains, costs),
        repeats=QUICK_REPEATS if effort.quick else REPEATS,
        seed=effort.seed,
        jobs=effort.jobs,
        out=effort.folder / f"gains-{gains:g}-costs-{costs:g}",
        progress=effort.progress,
    )
    measures = run.measures()
    is_candidate = pl.col("agent").is_in(run.candidates)
    partners = measures.filter(~is_candidate).select("match", partner="agent")
    rows = measures.filter(is_candidate).join(partners, "match")
    pair = rows.filter(pl.col("partner").str.starts_with("equilibrium"), agent="equilibrium")
    agreed = estimate(rows, "agreement", ["agent", "partner"], "seat")
    more = {}
    for risk in RISKS:
        gambler = f"gambler:risk={risk}"
        more[risk] = agreed["diplomat", gambler] - agreed["equilibrium", gambler]
    return Case(gains, costs, pair.filter("agreement", period=1).height / pair.height, more)


def _multiplied(gains: float, costs: float) -> dict[str, Any]:
    settings = {}
    parties = Crisis.presets["fishing"]["dispute"]["parties"]
    for seat, issue in product(parties, ("ships", "pollution")):
        points = parties[seat]["points"][issue]
        multiplied = [each * (gains if each > 0 else costs) for each in points]
        settings[f"dispute.parties.{seat}.points.{issue}"] = multiplied
    return settings
