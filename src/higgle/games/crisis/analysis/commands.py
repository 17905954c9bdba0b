"""The game's own command: `higgle solve`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from higgle.cli.options import Json, Overrides, print_document, print_json
from higgle.core import BadInput
from higgle.core.settings import parse_overrides
from higgle.games.crisis.solving import solution

CrisisGame = Annotated[
    str, Argument(metavar="GAME", help="crisis, a preset (crisis:strike) or a scenario file.")
]
_RISK_HELP = "A seat's attitude to risk: above 0 risk-prone, below 0 risk-averse."
Risks = Annotated[list[str] | None, Option(metavar="SEAT=NUMBER", help=_RISK_HELP)]
World = Annotated[
    list[str] | None, Option(metavar="ISSUE=VALUE", help="A side issue that is in force already.")
]
PlotFile = Annotated[
    Path | None, Option(metavar="FILE", help="Draw it too: .svg, .png, .pdf or .html.")
]


def solve(
    game: CrisisGame,
    overrides: Overrides = None,
    risk: Risks = None,
    world: World = None,
    plot: PlotFile = None,
    json: Json = False,
) -> None:
    """Solve a crisis by backward induction, and print its strategy array.

    \b
    Example:
      higgle solve crisis --plot offers.png
    """
    solved = solution.solve(
        game,
        settings=parse_overrides(overrides or ()),
        risk=_assignments(risk, "--risk needs SEAT=NUMBER"),
        world=_assignments(world, "--world needs ISSUE=VALUE"),
    )
    if plot:
        print(f"Plot: {solved.plot(plot)}", file=sys.stderr)
    if json:
        print_json(solved.to_json())
    else:
        print_document(solved.text_document())


def _assignments(assignments: list[str] | None, form: str) -> dict[str, Any]:
    for assignment in assignments or ():
        if "=" not in assignment.strip()[1:]:
            raise BadInput(f'{form}, not "{assignment}".')
    return parse_overrides(assignments or ())


COMMANDS = [solve]
