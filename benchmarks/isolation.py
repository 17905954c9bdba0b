"""The cost of isolation: the same tournament with and without the sandbox. Linux only.

python benchmarks/isolation.py [GAME [REPEATS]]
"""

import ctypes
import os
import sys
import tempfile
import time
from contextlib import suppress

import higgle

PR_SET_CHILD_SUBREAPER = 36


def cpu():
    """Of this process and all its descendants, even those that outlive their worker."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(os.times()[:4])


def tournament(game, repeats, isolate):
    with tempfile.TemporaryDirectory() as folder:
        used, start = cpu(), time.perf_counter()
        run = higgle.tournament(game, repeats=repeats, jobs=1, isolate=isolate, out=folder)
        return run, cpu() - used, time.perf_counter() - start


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    game, repeats = (sys.argv[1:] or ["exchange"])[0], int((sys.argv[2:] or [100])[0])
    tournament(game, 1, False)  # loads the libraries
    (run, plain, plain_wall), (same, isolated, wall) = (
        tournament(game, repeats, isolate) for isolate in (False, True)
    )
    assert run.digest == same.digest
    print(f"{run.matches:,} matches, {run.decisions:,} decisions, the same digest")
    print(f"in-process  {run.decisions / plain:9,.0f} decisions a CPU second")
    print(
        f"isolated    {run.decisions / isolated:9,.0f}: "
        f"{plain / isolated:.2f} of that (target: at least 0.5)"
    )
    print(f"on the clock, {plain_wall / wall:.2f} of the speed")
