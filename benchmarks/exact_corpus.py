"""Exact analysis of every agent in the tests' corpus, beside brute force over whole matches.

Run it with: python benchmarks/exact_corpus.py [WORDS]
With WORDS, it takes only the agents whose names have them. It needs pandas.
"""

import logging
import runpy
import sys
import warnings
from collections import Counter
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import higgle

corpus = runpy.run_path(str(Path(__file__).parents[1] / "tests/solve/corpus/corpus.py"))

RIGHT = "right"
RIGHTLY_REFUSED = "refused for the true reason"


def verdict(entry: dict[str, Any]) -> tuple[str, str]:
    """What came of one agent, and the details."""
    corpus["write_files"](entry)
    try:
        found = higgle.explore("bargaining", *corpus["AGENTS"], settings=corpus["SETTINGS"])
    except higgle.BadInput as refusal:
        is_true = "reason" in entry and entry["reason"] in str(refusal)
        return RIGHTLY_REFUSED if is_true else "wrongly refused", str(refusal)
    if "reason" in entry:
        return "not refused", str(found.scores)
    if bool(found.faults) != entry.get("faults", False):
        return "wrong", str(found.faults)
    exact = corpus["score_distribution"](found)
    true = corpus["true_distribution"]()
    error = max(abs(exact[scores] - true[scores]) for scores in exact | true)
    return RIGHT if error < 1e-12 else "wrong", f"off by {error:.3g}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()  # some of the agents print, log and warn
    words = " ".join(sys.argv[1:])
    totals = Counter[str]()
    for name, entry in [*corpus["SOUND"].items(), *corpus["REFUSED"].items()]:
        if words in name:
            with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()):
                result, details = verdict(entry)
            totals[result] += 1
            if result not in (RIGHT, RIGHTLY_REFUSED):
                print(f"{name}: {result}: {details}", flush=True)
    print(", ".join(f"{count} {result}" for result, count in totals.items()))
    sys.exit(not totals.keys() <= {RIGHT, RIGHTLY_REFUSED})
