"""What the calibration is worth: mp in three mixed fields, and with each part taken away."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from higgle.games.trails.agents import HELD_OUT, STAND_INS
from higgle.games.trails.agents.choices import PRINTED, calibration
from higgle.games.trails.agents.personality import TABLE_2
from higgle.games.trails.agents.traits import first_estimate
from higgle.games.trails.paper.designs import CALIBRATED, EXTENDED, options
from higgle.games.trails.paper.variants import in_a_row, variant
from higgle.reports.claims import Effort
from higgle.reports.document import Section, Table
from higgle.reports.statistics.intervals import Estimate
from higgle.tournaments.tournament import tournament

Means = Mapping[str, Estimate]

PARTS = {
    "estimates": ("first_cooperation", "first_reliability", "first_weight", "discount", "evidence"),
    "terms of exchange": ("buying", "selling", "accepting", "need"),
    "proposals tried": ("asks_for_all", "detours", "begs", "begins"),
    "weights and promises": ("w1", "w2", "w4", "w4_low", "goal", "keeping"),
}
PUNISHING = ("grudger", "mirror", "avenger", "barterer", "turncoat", "swindler", "hermit")
BEST_SINGLE = "sp:type=HL,calibrated=true"
"""The single personality that scored most in tuning."""

MODEL = "The paper's model, calibrated"
AS_PRINTED = "mp as printed"
NO_MATCHING = "One personality toward everyone"
CHEAT = "The calibrated HL, which never pays"
EXTENSION = "With the extension, probes"


def fields(effort: Effort) -> dict[str, Means]:
    """The scores for a series in three fields of nine, best first."""
    others = {"held-out": HELD_OUT, "first seven": STAND_INS, "most punishing": PUNISHING}
    means: dict[str, Means] = {}
    for name, stand_ins in others.items():
        run = tournament(
            "trails:series",
            EXTENDED.mp,
            BEST_SINGLE,
            stand_ins,
            repeats=2 if effort.quick else 40,
            lineups=27,
            **options(effort, f"field-{name.replace(' ', '-')}", 2),
        )
        means[name] = run.judged.means
    return means


def ablation(effort: Effort) -> Means:
    """The scores for a series of variants of mp, which all meet the same held-out line-ups."""
    found = calibration()
    choices = found.choices["mp"]
    table = in_a_row(found.table)
    variants = {MODEL: CALIBRATED.mp, AS_PRINTED: "mp"}
    for part, names in PARTS.items():
        printed = {name: getattr(PRINTED, name) for name in names}
        variants[f"Uncalibrated {part}"] = variant(table, replace(choices, **printed))
    variants["The paper's Table 2"] = variant(in_a_row(TABLE_2), choices)
    variants[NO_MATCHING] = variant(found.table[first_estimate(choices).type], choices)
    variants[CHEAT] = BEST_SINGLE
    variants[EXTENSION] = EXTENDED.mp
    agents = list(dict.fromkeys(variants.values()))
    run = tournament(
        "trails:series",
        agents,
        against=HELD_OUT,
        repeats=2 if effort.quick else 40,
        lineups=12,
        **options(effort, "ablation", 2),
    )
    in_run = dict(zip(agents, run.candidates, strict=True))
    return {label: run.judged.means[in_run[agent]] for label, agent in variants.items()}


def lead(means: Means) -> tuple[str, Estimate]:
    """The best other agent of a field, and how far mp is ahead of it."""
    rival = next(name for name in means if name != EXTENDED.mp)
    return rival, means[EXTENDED.mp] - means[rival]


def sections(by_field: Mapping[str, Means], variants: Means) -> Sequence[Section]:
    found = []
    for name, means in by_field.items():
        rows = []
        for agent, mean in means.items():
            gap = "" if agent == EXTENDED.mp else f"{mean - means[EXTENDED.mp]:+z.0f}"
            rows.append([agent, f"{mean:.0f}", gap])
        table = Table(["Agent", "Score for a series", "Less that of mp"], rows)
        found.append(Section(f"A field of nine, with the {name} stand-ins", [table]))
    rows = []
    for label, mean in variants.items():
        change = "" if label == MODEL else f"{mean - variants[MODEL]:+z.0f}"
        rows.append([label, f"{mean:.0f}", change])
    about = (
        "Each variant meets the same held-out stand-ins, in the same seats and on the same boards. "
        "The last two have the values of the calibrated HL, and no table."
    )
    table = Table(["Variant", "Score for a series", "Change"], rows)
    return [*found, Section("Ablation: what mattered", [about, table])]
