from typing import Annotated

from typer import Argument

import higgle
from higgle.cli.authoring._matches import agents_running_here, show_match
from higgle.cli.options import Debug, Json, Plot, RunFolder
from higgle.core.values import plain


def replay(
    run: RunFolder,
    match: Annotated[int, Argument(help="The match's number, from 0.")],
    debug: Debug = False,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Print the transcript of a stored match.

    With --debug, today's files play the match again, and the first move that differs is shown.

    \b
    Examples:
      higgle replay runs/first 12 --plot match.png
      higgle replay runs/first 12 --debug
    """
    with agents_running_here(json):
        played = higgle.replay(run, match, debug=debug)
    facts = {"match": match} | ({"departure": plain(played.departure)} if debug else {})
    show_match(played, f"match {match}", plot, json, facts)
    if debug and not json:
        print(f"\n{played.departure or 'Every move is the same as in the record.'}")
