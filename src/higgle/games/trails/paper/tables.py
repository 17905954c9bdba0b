"""Our versions of the paper's tables and figures. Scores are means for one board."""

from collections import Counter
from collections.abc import Callable, Mapping

from higgle.games.trails.agents.choices import calibration
from higgle.games.trails.agents.personality import TABLE_2
from higgle.games.trails.analysis.report import confusion
from higgle.games.trails.paper.designs import CLASSES, DesignResults, Results
from higgle.reports.claims import Effort
from higgle.reports.document import Block, Section, Table
from higgle.reports.plots import canvas, finish

SIDES = ("helpful", "unhelpful")
VERSIONS = ("As printed", "As calibrated")

PAPER_3 = ("170.6, 114.8", "142.5, 98.2")
PAPER_4 = {"reciprocal": "60%, 25%", "take": "-", "give": "-", "idle": "20%, 39%"}
PAPER_5 = ("150, 153, 155", "116, 116, 113", "117, 107, 103", "117, 108, 116", "95, 86, 91")
PAPER_6 = ("160, 231", "137, 221", "151, 254", "113, 232", "94, 241")
"""The last two are in the order of `CLASSES`."""


def sections(effort: Effort, printed: Results, calibrated: Results) -> list[Section]:
    method = (
        f"With seed {effort.seed}: {printed.three.series:,} series of three boards for mp, two sp "
        f"and a stand-in; {printed.six.series:,} series of six for mp and three sp; "
        f"{printed.identified.series:,} two-player series for HH against each type; and "
        f"{printed.two.series:,} two-player series with mp, against {printed.without.series:,} "
        "without. All are played as printed, with the first seven stand-ins, and as calibrated, "
        "with the seven held-out ones. In the claims and the paper's tables, scores are for one "
        "board. Brackets hold 95% intervals, and a claim holds if the interval of each difference "
        "that it asserts is above zero. It fails if one is below zero, and otherwise there are too "
        "few matches to tell. The stand-ins take the place of the paper's peer-designed agents, "
        "and the score's weights are ours, so compare orders and not sizes."
    )
    roles = {"Dependent": False, "Independent": True}
    games = {f"Game {board}": board for board in (1, 2, 3)}

    def both(title: str, blocks_of: Callable[[Results], list[Block]]) -> Section:
        blocks: list[Block] = []
        for version, results in zip(VERSIONS, (printed, calibrated), strict=True):
            blocks += [f"{version}:", *blocks_of(results)]
        return Section(title, blocks)

    return [
        Section("Method", [method]),
        _table_2(),
        both("Table 3: mp with helpful and unhelpful players", lambda each: [_table_3(each.three)]),
        both("Table 4: the exchanges of mp", lambda each: [_table_4(each.three)]),
        both("Table 5: scores by game", lambda each: [_by_class(each, "board", games, PAPER_5)]),
        both(
            "Table 6: scores by dependency",
            lambda each: [_by_class(each, "independent", roles, PAPER_6)],
        ),
        both("Series of six", _six),
        both("Identification by HH", _identification),
        both("Welfare in two-player series", _welfare),
    ]


def _table_2() -> Section:
    rows = [[other, TABLE_2.get(other, "-"), mine] for other, mine in calibration().table.items()]
    note = (
        "The personality that mp takes on toward each type. The calibrated one scored most against "
        "that type in a tournament of the calibrated single personalities."
    )
    return Section("Table 2: the matching table", [note, Table(["Opponent", *VERSIONS], rows, 3)])


def _table_3(three: DesignResults) -> Table:
    own, theirs = three.of_mp("score"), three.of_mp("their_score")
    rows = [
        [side, f"{own[side]}", f"{theirs[side]}", paper]
        for side, paper in zip(SIDES, PAPER_3, strict=True)
    ]
    return Table(["With", "Score of mp", "Their score", "Paper"], rows)


def _table_4(three: DesignResults) -> Table:
    def shares(column: str) -> list[str]:
        return [f"{three.of_mp(column)[side]:z.0%}" for side in SIDES]

    rows = [
        [f"proposed: {kind}", *shares(f"proposed_{kind}"), paper] for kind, paper in PAPER_4.items()
    ]
    rows += [[f"carried out: {kind}", *shares(kind), "-"] for kind in PAPER_4]
    return Table(["Share of turns", "With the helpful", "With the unhelpful", "Paper"], rows)


def _by_class(
    results: Results, by: str, columns: Mapping[str, object], paper: tuple[str, ...]
) -> Table:
    scores = results.three.scores("class", by)
    rows = []
    for name, printed in zip(CLASSES, paper, strict=True):
        rows.append([name, *(f"{scores[name, key]:.0f}" for key in columns.values()), printed])
    return Table(["Agent", *columns, "Paper"], rows)


def _six(results: Results) -> list[Block]:
    lines = {family: results.six.scores("board", family=family) for family in ("mp", "sp")}
    games = sorted(lines["mp"])
    with canvas(8, 3.2) as drawing:
        axes = drawing.subplots()
        for index, (name, by_game) in enumerate(lines.items()):
            xs = [game + 0.06 * (index - 0.5) for game in games]  # side by side
            means = [by_game[game] for game in games]
            (line,) = axes.plot(xs, [each.mean for each in means], marker="o", label=name)
            lows = [each.low for each in means]
            highs = [each.high for each in means]
            axes.vlines(xs, lows, highs, color=line.get_color())
        axes.set(xlabel="Game", ylabel="Mean score", xticks=games)
        axes.grid(axis="y")
        drawing.legend(loc="outside right center")
        caption = "The paper's Figure 1, with 95% intervals."
        figure = finish(drawing, caption)
    rows = []
    for game in games:
        rows.append([str(game), *(f"{by_game[game]}" for by_game in lines.values())])
    return [figure, Table(["Game", *lines], rows)]


def _identification(results: Results) -> list[Block]:
    identified = results.identified
    wrong = identified.dealings("wrong", "opponent", agent="sp:type=HH")
    rows = [[true, format(wrong[f"sp:type={true}"], ".0%")] for true in TABLE_2]
    table = Table(["Type", "Identified wrongly"], rows)
    seen = identified.pairs.filter(agent="sp:type=HH").select("opponent", "estimate").rows()
    guesses = Counter((name.removeprefix("sp:type="), guess) for name, guess in seen)
    return [table, *confusion(guesses)]


def _welfare(results: Results) -> list[Block]:
    designs = (results.without, results.two)
    scores = [design.scores("class") for design in designs]
    rows = []
    for name in CLASSES[1:]:
        rows.append([name, *(f"{means[name]}" for means in scores)])
    welfare = [design.dealings("welfare")[()] for design in designs]
    rows.append(["welfare of the pair", *map(format, welfare)])
    return [Table(["", "Without mp", "With mp"], rows)]
