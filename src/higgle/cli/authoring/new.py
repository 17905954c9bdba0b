from pathlib import Path
from typing import Annotated

from typer import Argument

from higgle.agents import catalogue
from higgle.cli.options import GameName, Json, say


def new(
    game: GameName,
    file: Annotated[Path, Argument(help="The .py file to make.")],
    json: Json = False,
) -> None:
    """Write a skeleton agent that plays as it is.

    \b
    Example:
      higgle new exchange mine.py
    """
    path = catalogue.new(game, file)
    say(json, {"file": str(path)}, f"Wrote {path}. Its first lines say how to play it.")
