from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import higgle
from higgle.cli.options import Jobs, Json, Seed, print_document, print_json


def reproduce(
    game: Annotated[str, Argument(help="The game whose paper to repeat.")],
    seed: Seed = 0,
    quick: Annotated[bool, Option("--quick", help="A small version, to see that it runs.")] = False,
    jobs: Jobs = None,
    out: Annotated[
        Path | None, Option(help="The folder for its runs and report. By default, under runs/.")
    ] = None,
    json: Json = False,
) -> None:
    """Run a paper's experiment, and say which of its claims hold.

    \b
    Example:
      higgle reproduce crisis --quick
    """
    from higgle.reports.claims import folder_for  # Polars is slow to load

    folder = out or folder_for(game, seed, quick)
    result = higgle.reproduce(game, seed=seed, jobs=jobs, quick=quick, out=folder, progress=True)
    page = result.report(folder / "report.html")
    if json:
        print_json(result.to_json() | {"report": str(page)})
    else:
        print_document(result.document())
        print(f"\nReport: {page}")
