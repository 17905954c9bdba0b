"""The time of `league feedback`, as a share of the first release's. Linux only.

python benchmarks/league.py [ENTRANTS]

The release plays the round, since it cannot open a newer league.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from release import install_both

KINDS = ["Honest", "Deceiver", "Random", "Guarded"]


def league(source, *arguments):
    """Runs a league command with the code in that folder, and gives its seconds."""
    environment = os.environ | {"PYTHONPATH": str(source)}
    line = [sys.executable, "-m", "higgle", "league", *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(line, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main(entrants="150"):
    with tempfile.TemporaryDirectory() as scratch:
        release, today = install_both(Path(scratch))
        agents = Path(scratch, "agents")
        agents.mkdir()
        for number, kind in enumerate(islice(cycle(KINDS), int(entrants))):
            code = f"from higgle.games.exchange import agents\nclass A(agents.{kind}): ...\n"
            (agents / f"entrant{number}.py").write_text(code)
        played = Path(scratch, "played")
        league(release, "init", played, "exchange", "--repeats", 1)
        league(release, "submit", played, agents)
        league(release, "run", played)
        now = league(today, "feedback", shutil.copytree(played, Path(scratch, "copy")))
        then = league(release, "feedback", played)
    print(
        f"feedback for {entrants} entrants: {now:.1f} s, {now / then:.2f} of the release's "
        f"{then:.1f} s (target: at most 0.33)"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
