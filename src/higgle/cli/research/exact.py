"""`higgle exact`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import higgle
from higgle.cli.options import (
    Ask,
    GameName,
    Isolate,
    Json,
    Limits,
    Overrides,
    PropertiesFile,
    Report,
    Seated,
    Talk,
    TimeLimit,
    isolation,
    print_document,
    print_json,
)
from higgle.cli.research._sampling import or_else
from higgle.core.settings import parse_overrides
from higgle.solve.limits import MAX_STATES, TIME_LIMIT


def exact(
    game: GameName,
    agents: Seated,
    ask: Ask = None,
    properties: PropertiesFile = None,
    show: Annotated[
        bool,
        Option(
            "--show",
            help="Print the likeliest match that satisfies each query, and that breaks it.",
        ),
    ] = False,
    overrides: Overrides = None,
    report: Report = None,
    export: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Write the chain: NAME.tra for PRISM, NAME.drn for Storm."),
    ] = None,
    max_states: Annotated[
        int, Option(help="Stop if the chain grows larger than this.")
    ] = MAX_STATES,
    time_limit: TimeLimit = TIME_LIMIT,
    isolate: Isolate = False,
    limits: Limits = None,
    talk: Talk = False,
    json: Json = False,
) -> None:
    """Work out exactly how a match can go: its scores, outcomes and faults, and PCTL queries.

    \b
    Example:
      higgle exact exchange:mini mine.py honest --ask 'P=? [ F "goal_dependent" ]'
    """
    from higgle.solve.exact.exploration import exporter

    for path in export or ():
        exporter(path)  # refuses a wrong name before the work is done
    settings = parse_overrides(overrides or ())
    sampled = ["estimate", game, *agents]
    with or_else(
        sampled, ask=ask, properties=properties, set=overrides, isolate=isolate, talk=talk
    ):
        found = higgle.explore(
            game,
            agents,
            settings=settings,
            ask=ask or (),
            properties=properties,
            max_states=max_states,
            time_limit=time_limit,
            isolate=isolation(isolate, limits),
            talk=talk,
        )
    files = [str(file) for path in export or () for file in found.export(path)]
    page = str(found.report(report)) if report else None
    if json:
        print_json(found.to_json(show) | {"files": files, "report": page})
        return
    print_document(found.document(show=show, plots=False))
    if files:
        print(f"\nExported: {', '.join(files)}")
        if found.opens_with_draw:
            print(
                "In these files the opening draw is a step of its own, "
                "so add 1 to a query's step bounds."
            )
    print(f"\nReport: {page}" if page else "\nFor a page with plots, add --report exact.html.")
