"""Each long command is killed at random moments and run again. It must end as if left alone."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import higgle

KILLS = 4
AGENTS = ["honest", "random", "deceiver"]


@pytest.fixture
def harried(command):
    def harried(*arguments, again=lambda: True):
        """The JSON of the first try that is not killed, or None if no other try was needed."""
        line, luck = (
            [sys.executable, "-m", "higgle", *map(str, arguments), "--json"],
            random.Random(0),
        )
        for kill in range(KILLS):
            try:
                done = subprocess.run(
                    line, capture_output=True, timeout=0.6 + 0.5 * (kill + luck.random())
                )
            except subprocess.TimeoutExpired:
                if not again():
                    return None
            else:
                assert done.returncode == 0, done.stderr
                return json.loads(done.stdout)
        return command(*arguments, "--json").json

    return harried


def test_a_tournament_and_its_export(harried, cli):
    line = ["tournament", "exchange", *AGENTS, "--repeats", 300, "--out"]
    assert harried(*line, "cut")["digest"] == cli(*line, "whole", "--json").json["digest"]
    files = harried("export", "cut", "--to", "tables")["files"]
    expected = higgle.load("whole").export("expected")
    assert [Path(file).read_bytes() for file in files] == [file.read_bytes() for file in expected]


def test_a_search_for_parameters(harried, cli):
    line = ["tune", "bargaining", "linear:step=1..200", "--against", "random", "--budget", 1500]
    cut, whole = harried(*line, "--out", "cut"), cli(*line, "--out", "whole", "--json").json
    assert (cut["candidates"], cut["mean"]) == (whole["candidates"], whole["mean"])


def test_a_reproduction(harried, cli):
    line = ["reproduce", "ultimatum", "--quick", "--out"]
    assert harried(*line, "cut")["claims"] == cli(*line, "whole", "--json").json["claims"]


@pytest.mark.filterwarnings("ignore:an entrant who guesses")
def test_a_leagues_submissions_and_round(harried, bubblewrap):
    cut, whole = (
        higgle.League.create(name, "exchange", repeats=60, seed=1) for name in ("cut", "whole")
    )
    harried("league", "submit", "cut", *AGENTS)
    harried("league", "run", "cut", again=lambda: not any(round.result for round in cut.rounds()))
    whole.submit(*AGENTS), whole.run()
    assert [(each.entrant, each.version) for each in cut.versions()] == [
        (name, 1) for name in sorted(AGENTS)
    ]
    assert [round.result.digest for round in cut.rounds()] == [whole.results(1).digest]
