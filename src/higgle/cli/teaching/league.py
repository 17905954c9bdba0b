"""The `higgle league` commands."""

import os
import re
import sys
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec.structs import replace
from typer import Argument, Exit, Option, Typer

from higgle.cli.options import (
    GameName,
    Jobs,
    Json,
    Limits,
    Overrides,
    Scheduler,
    Talk,
    TimeLimit,
    print_document,
    print_json,
    say,
)
from higgle.core.errors import BadInput
from higgle.core.registry import built_ins
from higgle.core.settings import parse_overrides
from higgle.core.values import plain
from higgle.runtime.limits import LEAGUE_REPEATS, LINEUPS, TIME_LIMIT, Isolation

if TYPE_CHECKING:
    from higgle.league import League
    from higgle.league.changes import FileChange
    from higgle.store.leagues.rows import Version

league = Typer(
    name="league",
    help="Run a league: other people's agents, in a sandbox, round after round.",
    epilog="Example: higgle league init spring exchange",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Folder = Annotated[Path, Argument(metavar="DIR", help="The league's folder.")]
Unsafe = Annotated[
    bool, Option("--unsafe", help="Where there is no sandbox, run the agents without one.")
]
Weights = Annotated[
    str | None,
    Option(
        metavar="1,2,4", help="What each round counts for. The last holds for all later rounds."
    ),
]
Scale = Annotated[
    str | None,
    Option(
        metavar="LOW,HIGH", help="The scores that earn grades 0 and 100. By default, grade = score."
    ),
]


@league.command()
def init(
    folder: Folder,
    game: GameName,
    overrides: Overrides = None,
    repeats: Annotated[
        int, Option(help="How often each line-up plays in a round.")
    ] = LEAGUE_REPEATS,
    lineups: Annotated[
        int, Option(help="With three or more seats, how many to sample in a repeat.")
    ] = LINEUPS,
    weights: Weights = None,
    scale: Scale = None,
    talk: Talk = False,
    time_limit: TimeLimit = TIME_LIMIT,
    limits: Limits = None,
    seed: Annotated[
        int | None, Option(help="For trying things out. By default, a long secret one.")
    ] = None,
    json: Json = False,
) -> None:
    """Start a league.

    \b
    Example:
      higgle league init spring exchange --weights 0,1 --scale 80,280
    """
    from higgle.league import League

    made = League.create(
        folder,
        game,
        settings=parse_overrides(overrides or ()),
        repeats=repeats,
        lineups=lineups,
        time_limit=time_limit,
        talk=talk,
        isolation=Isolation.typed(limits or ()),
        weights=_numbers("--weights", weights or "1"),
        scale=_numbers("--scale", scale or ""),
        seed=seed,
    )
    words = f"Started a league of {made.game.name}. Next: higgle league submit {folder} FILE"
    say(json, _terms(made), words)


@league.command()
def submit(
    folder: Folder,
    agents: Annotated[
        list[str],
        Argument(
            metavar="AGENT...", help="Files, zips, folders or built-ins, or a folder of those."
        ),
    ],
    name: Annotated[str | None, Option(help="Whose it is. By default, the file's name.")] = None,
    note: Annotated[
        str | None, Option(help="The author's note on its strategy. By default, its docstring.")
    ] = None,
    late: Annotated[
        bool, Option("--late", help="Take it although the deadline has passed.")
    ] = False,
    unsafe: Unsafe = False,
    json: Json = False,
) -> None:
    """Check agents in a few isolated matches, and keep them for the next round.

    \b
    Examples:
      higgle league submit spring handed-in
      higgle league submit spring deceiver --name house
    """
    from higgle.league.check import receipts_document

    opened = _open(folder, unsafe)
    first = agents[0].partition(":")[0]
    could_be_agent = os.path.exists(first) or "." in first or first in built_ins(type(opened.game))
    if name is None and len(agents) == 2 and not could_be_agent:  # as in: submit DIR ann agent.py
        name, *agents = agents
    receipts = opened.submit(*agents, name=name, note=note, late=late, progress=True)
    if not any(receipt.accepted for receipt in receipts):
        problems = [f"{receipt.file} was refused. {receipt.problem}" for receipt in receipts]
        raise BadInput("\n".join(problems))
    if json:
        print_json({"submissions": [receipt.to_json() for receipt in receipts]})
    else:
        print_document(receipts_document(receipts))


@league.command()
def run(
    folder: Folder,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    unsafe: Unsafe = False,
    json: Json = False,
) -> None:
    """Freeze the field and play the next round, or resume one that was stopped.

    \b
    Example:
      higgle league run spring
    """
    from higgle.reports.document import Document, Section
    from higgle.reports.summary import standings_table

    opened = _open(folder, unsafe)
    try:
        round = opened.run(jobs=jobs, scheduler=scheduler, progress=True)
    except KeyboardInterrupt:
        print(
            "Stopped. The finished matches are stored, and the same command resumes.",
            file=sys.stderr,
        )
        raise Exit(130) from None
    assert round.result
    page = opened.findings().report(folder / "report.html")
    where = opened.results(round.round).folder
    if json:
        facts = {"round": round.round, "field": round.field, "run": str(where), "report": str(page)}
        print_json(facts | plain(round.result))
    else:
        title = f"Round {round.round}: {round.result.matches:,} matches"
        print_document(Document(title, [Section("", [standings_table(round.result.standings)])]))
        print(f"Digest: {round.result.digest}")
        print(f"Run:    {where}")
        print(f"Report: {page}")
        print(f"Next:   higgle league feedback {folder}")


@league.command()
def standings(
    folder: Folder,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the grades to this file too.")
    ] = None,
    anonymous: Annotated[
        bool, Option("--anonymous", help="Show them under pseudonyms, for entrants.")
    ] = False,
    json: Json = False,
) -> None:
    """Show each entrant's weighted score and grade.

    \b
    Example:
      higgle league standings spring --csv grades.csv
    """
    if anonymous and (json or csv):
        raise BadInput(
            "--anonymous is for the printed table. JSON and CSV hold both names and pseudonyms."
        )
    table = _open(folder).standings()
    if csv:
        print(f"Grades: {table.save(csv)}", file=sys.stderr)
        if table.unlisted:
            left_out = "; ".join(table.unlisted)
            print(f"Not in that file, since not on the roster: {left_out}", file=sys.stderr)
    if json:
        print_json(table.to_json())
    else:
        print_document(table.document(anonymous))


@league.command()
def feedback(
    folder: Folder,
    entrant: Annotated[str | None, Argument(help="By default, everyone.")] = None,
    round: Annotated[int | None, Option(help="By default, the last.")] = None,
    to: Annotated[Path | None, Option(help="The folder. By default, DIR/feedback/round-N.")] = None,
    json: Json = False,
) -> None:
    """Write a page for each entrant: its results, its faults and the log of every match.

    \b
    Example:
      higgle league feedback spring --round 1 --to pages
    """
    pages = _open(folder).write_feedback(round, to, entrant)
    files = [{"entrant": name, "file": str(page)} for name, page in pages.items()]
    say(json, {"feedback": files}, "\n".join(map(str, pages.values())))


@league.command()
def report(
    folder: Folder,
    to: Annotated[
        Path | None, Option(help="The page to write. By default, report.html in DIR.")
    ] = None,
    json: Json = False,
) -> None:
    """Analyse all rounds: mean scores, revisions, equilibria and the game's own measures.

    \b
    Example:
      higgle league report spring
    """
    findings = _open(folder).findings()
    page = findings.report(to or folder / "report.html")
    if json:
        print_json(findings.to_json() | {"report": str(page)})
    else:
        print_document(findings.document(whole=False))
        print(f"\nReport: {page}")


@league.command()
def versions(
    folder: Folder,
    entrant: Annotated[str | None, Argument(help="By default, everyone.")] = None,
    diff: Annotated[bool, Option("--diff", help="Show the lines that changed, too.")] = False,
    json: Json = False,
) -> None:
    """List every version that was accepted, with its note and the files that changed.

    \b
    Example:
      higgle league versions spring house --diff
    """
    from higgle.league.changes import history, listings, summary
    from higgle.reports.document import Document, Section, Table

    kept = history(_open(folder).file, entrant)
    if json:
        print_json({"versions": [_version_facts(version, changes) for version, changes in kept]})
        return
    rows = []
    diffs = []
    for version, changes in kept:
        when = f"{version.submitted.astimezone():%Y-%m-%d %H:%M}"
        number = str(version.version)
        rows.append([version.entrant, number, when, version.file, summary(changes), version.note])
        if diff:
            diffs.append(Section(f"{version.entrant}, version {number}", listings(changes)))
    table = Table(["Entrant", "Version", "Submitted", "File", "Changes", "Note"], rows, 6)
    listed = Section("", [table if rows else "There are none."])
    print_document(Document("Versions", [listed, *diffs]))


@league.command()
def withdraw(folder: Folder, entrant: str, json: Json = False) -> None:
    """Leave an entrant out of later rounds, unless it submits again.

    \b
    Example:
      higgle league withdraw spring house
    """
    _open(folder).withdraw(entrant)
    say(json, {"withdrawn": entrant}, f"{entrant} plays no further round.")


@league.command()
def rename(folder: Folder, entrant: str, name: str, json: Json = False) -> None:
    """Correct an entrant's name. It keeps its versions, its results and its link.

    \b
    Example:
      higgle league rename spring house rival
    """
    _open(folder).rename(entrant, name)
    say(json, {"renamed": entrant, "entrant": name}, f'"{entrant}" is now "{name}".')


@league.command("set")
def configure(
    folder: Folder,
    weights: Weights = None,
    scale: Scale = None,
    deadline: Annotated[
        str | None, Option(metavar="WHEN", help='As in "2027-03-01 18:00", or none.')
    ] = None,
    roster: Annotated[
        str | None, Option(metavar="FILE", help="The class, as a CSV or .xlsx file, or none.")
    ] = None,
    json: Json = False,
) -> None:
    """Change the weights, the scale of grades, the deadline for the next round, or the roster.

    \b
    Example:
      higgle league set spring --roster class.csv
    """
    from higgle.league.rosters.enrolment import describe_roster, enrol

    changes: dict[str, Any] = {}
    if weights is not None:
        changes["weights"] = _numbers("--weights", weights)
    if scale is not None:
        changes["scale"] = _numbers("--scale", scale)
    if deadline is not None:
        changes["deadline"] = _moment(deadline)
    opened = _open(folder)
    opened.configure(**changes)
    renames = []
    if roster is not None:
        renames = enrol(opened.file, None if roster.lower() == "none" else Path(roster))
    terms = opened.terms
    closes = f"{terms.deadline.astimezone():%Y-%m-%d %H:%M %Z}" if terms.deadline else "none"
    lines = [
        f"Weights:  {_listed(terms.weights)}",
        f"Scale:    {_listed(terms.scale)}",
        f"Deadline: {closes}",
        *renames,
        *describe_roster(opened.file),
    ]
    say(json, _terms(opened), "\n".join(lines))


def _open(folder: Path, unsafe: bool = False) -> "League":
    from higgle.league import League

    return League(folder, unsafe=unsafe)


def _terms(opened: "League") -> dict[str, Any]:
    game = opened.game
    return {
        "league": str(opened.folder),
        "game": game.name,
        "settings": plain(game),
        **plain(opened.terms),
    }


def _version_facts(version: "Version", changes: list["FileChange"]) -> dict[str, Any]:
    """Of the files beside the main one, it gives only the sizes."""
    from importlib.util import decode_source

    sizes = {path: len(content) for path, content in version.files.items()}
    facts: dict[str, Any] = plain(replace(version, files={}))
    source = decode_source(version.source)
    return facts | {"source": source, "files": sizes, "changes": plain(changes)}


def _listed(numbers: tuple[float, ...]) -> str:
    return ", ".join(f"{each:g}" for each in numbers) or "none"


def _numbers(option: str, text: str) -> list[float]:
    if text.lower() == "none":
        return []
    try:
        return [float(word) for word in re.findall(r"[^\s,;\[\]]+", text)]
    except ValueError:
        raise BadInput(f'{option} takes numbers with commas between them, not "{text}".') from None


def _moment(text: str) -> datetime | None:
    """A date alone means the end of that day."""
    text = text.strip()
    if text.lower() == "none":
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BadInput(
            f'give the deadline as in "2027-03-01 18:00", or as none, not "{text}".'
        ) from None
    if len(text) <= len("2027-03-01"):
        return datetime.combine(moment, time.max)
    return moment
