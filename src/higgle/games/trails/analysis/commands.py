"""The game's own command: `higgle calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from higgle.cli.options import Jobs, Json, Seed, print_document, print_json
from higgle.core import BadInput
from higgle.core.values import plain
from higgle.games.trails.agents.choices import calibration


def calibrate(
    game: Annotated[str, Argument(help="trails, the one game that has calibrated agents.")],
    budget: Annotated[int, Option(help="The matches that each agent is tuned on.")] = 8_000,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[
        Path | None, Option(help="The folder for its runs and values. By default, under runs/.")
    ] = None,
    json: Json = False,
) -> None:
    """Repeat the tuning behind mp:calibrated=true and sp:calibrated=true.

    \b
    Example:
      higgle calibrate trails --out calibration
    """
    from higgle.games.trails.paper import calibration as procedure  # Optuna is slow to load
    from higgle.reports.document import Document, Section, Table

    if game != "trails":
        raise BadInput(f'only trails has a calibration, not "{game}".')
    folder = out or Path("runs", f"calibrate-trails-{seed}")
    found, scores = procedure.calibrate(folder, seed, budget, jobs, progress=True)
    file = folder / "calibrated.json"
    file.write_bytes(procedure.as_json(found))
    is_same = found == calibration()
    if json:
        print_json(plain(found) | {"scores": scores, "built_in": is_same, "file": str(file)})
        return
    matched = plain(found.table)
    rows = [[name, matched.get(name, "-"), f"{score:.0f}"] for name, score in scores.items()]
    table = Table(["Agent", "Matched with", "Score for a series"], rows, 2)
    verdict = "the same as" if is_same else "not the same as"
    note = f"The values are in {file}. They are {verdict} those of the built-in agents."
    print_document(Document("Calibration of trails", [Section("", [table, note])]))


COMMANDS = [calibrate]
