from pathlib import Path
from typing import Annotated

from typer import Option

import higgle
from higgle.cli.options import Json, RunFolder, say
from higgle.cli.research.report import study_in


def export(
    run: RunFolder,
    to: Annotated[Path, Option(help="The folder to write into.")],
    format: Annotated[str, Option(metavar="csv|parquet")] = "csv",
    identifiers: Annotated[
        bool, Option("--identifiers", help="For a study: add recruitment IDs.")
    ] = False,
    json: Json = False,
) -> None:
    """Write a run's matches, events, measures and faults as tables, or a study's data.

    \b
    Example:
      higgle export runs/first --to tables --format parquet
    """
    study = study_in(run)
    format = format.lower()
    paths = study.export(to, format, identifiers) if study else higgle.load(run).export(to, format)
    say(json, {"files": [str(path) for path in paths]}, "\n".join(map(str, paths)))
