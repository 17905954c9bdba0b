"""The speed of Colored Trails. benchmarks/release.py compares it with the first release's.

python benchmarks/trails.py [turns] [boards] [profile]
"""

import cProfile
import pstats
import sys
import time
from itertools import product
from pathlib import Path

from msgspec.structs import replace

import higgle
from higgle.core.chance import Sampler
from higgle.games.trails import Moved, Trails
from higgle.games.trails.agents.personality import MultiplePersonality, SinglePersonality
from higgle.games.trails.boards import paths
from higgle.runtime.loop import Player, play_out

SMALL = Trails(rows=4, columns=4, colours=4, distance=4)
LARGE = Trails(rows=16, columns=16, colours=8, distance=16)


def turn_cost(game, count):
    """Milliseconds for a turn of four personality agents, with no search cached beforehand."""
    turns, spent = 0, 0.0
    for board in range(count):
        match = higgle.Match(game, f"turns/{board}")
        players = [
            Player(SinglePersonality, Sampler(board, kind), {"type": kind})
            for kind in ("HH", "HM", "MH")
        ]
        paths.best_path.cache_clear()
        paths._path_finder.cache_clear()
        start = time.process_time()
        play_out(match, [*players, Player(MultiplePersonality, Sampler(board))])
        spent += time.process_time() - start
        assert not match.faults
        turns += sum(isinstance(event, Moved) for event in match.events)
    return spent / turns * 1e3


def turns():
    small = turn_cost(SMALL, 200)
    for game, count in ((LARGE, 20), (replace(LARGE, distance=24), 3)):
        large = turn_cost(game, count)
        print(
            f"A turn: {small:.2f} ms on 4 x 4, and {large:.2f} ms on 16 x 16 with 8 colours and "
            f"paths of {game.distance} or more: ratio {large / small:.1f} (target: at most 50)"
        )


def boards():
    """The slowest of many boards at the largest size."""
    seconds = []
    for dependency, colours, distance, lacking in product(
        ("all_dep", "one_self"), (5, 8), (6, 16, 24, 30), (2, 4)
    ):
        game = replace(
            LARGE, dependency=dependency, colours=colours, distance=distance, lacking=lacking
        )
        for seed in range(3):
            start = time.process_time()
            game.starting_position(seed, 1)
            seconds.append(time.process_time() - start)
    print(f"The slowest of {len(seconds)} boards of 16 x 16: {max(seconds):.2f} s (target: 1 s)")


def profile():
    """The shares of time in the path search and in choosing proposals. They overlap."""
    for name, game, count in (
        ("6 x 6", Trails(), 40),
        ("16 x 16", replace(LARGE, distance=17), 4),
    ):
        with cProfile.Profile(time.process_time) as profiler:
            turn_cost(game, count)
        calls = pstats.Stats(profiler).stats
        spent = {(Path(file).stem, function): row[3] for (file, _, function), row in calls.items()}
        parts = {
            "path search": ("paths", "best_path"),
            "choosing proposals": ("personality", "propose"),
        }
        parts["making boards"] = ("generator", "generate")
        whole = spent["trails", "turn_cost"]
        print(
            f"{name}:", ", ".join(f"{part} {spent[key] / whole:.0%}" for part, key in parts.items())
        )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (turns, boards, profile)}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
