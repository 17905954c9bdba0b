"""The lab beside oTree, as the number of simulated players grows until each server gives way.

python benchmarks/beside_otree.py [higgle | otree] [PLAYERS ...]

Pairs play alternating offers on the loopback, and reject every offer. Each move follows about a
second of thought. The delay runs from sending a move to getting the state that follows it. Both
servers use SQLite, and share this machine's cores with the players. oTree needs older libraries
than Higgle, so it is taken from the environment .venv/otree, which `make bench` makes.
"""

import asyncio
import html
import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import httpx
from websockets.asyncio.client import connect

HERE = Path(__file__).resolve().parent
OTREE = HERE.parent / ".venv" / "otree" / "bin"
PLAYERS = (50, 200, 400, 600, 800, 1200, 1600, 2000)
WARM_UP, SECONDS = 3, 12
TOO_SLOW = 1.0
"""A server has given way when its 95th percentile passes so many seconds."""


def browser(port, number=0):
    """Each pair has a loopback address of its own, as the lab limits new tables by address."""
    own = httpx.HTTPTransport(local_address=f"127.0.{1 + number // 250}.{1 + number % 250}")
    return httpx.Client(
        base_url=f"http://127.0.0.1:{port}", transport=own, follow_redirects=True, timeout=300
    )


class Higgle:
    greeting = None

    def command(self, port):
        return [sys.executable, "-m", "higgle", "serve", "--game", "bargaining", "--port", port]

    def sockets(self, port, players):
        for pair in range(players // 2):
            with browser(port, pair) as web:
                buyer = web.post("/play/bargaining", data={"me": 0, "seat:1": ""})
                seller = web.post(re.search(r"join/[\w-]+", buyer.text)[0])
            yield from (f"{seat.url.path}/socket" for seat in (buyer, seller))

    def move(self, state):
        is_answer = 'id="answer"' in state["html"]
        form = {"do": "reject"} if is_answer else {"do": "offer", "price": "10500"}
        return {"turn": state["turn"], "form": form, "move": True}

    def state(self, message):
        assert "problem" not in message, message
        return message if "html" in message else None


class OTree:
    greeting = {}

    def command(self, port):
        return [OTREE / "otree", "prodserver", f"127.0.0.1:{port}"]

    def sockets(self, port, players):
        with browser(port) as web:
            session = {"session_config_name": "bargaining", "num_participants": players}
            link = web.post("/api/sessions", json=session).json()["session_wide_url"]
            for player in range(players):
                page = web.get(link, params={"participant_label": f"p{player}"})
                yield html.unescape(re.search(r'data-socket-url="(/live[^"]+)', page.text)[1])

    def move(self, state):
        return {"price": 10_500}

    def state(self, message):
        assert message["otree_success"], message
        return message["live_method_payload"]


@contextmanager
def serving(server):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with TemporaryDirectory() as folder:
        shutil.copytree(HERE / "peers" / "otree_project", folder, dirs_exist_ok=True)
        Path(folder, "_static").mkdir()
        path = f"{OTREE}{os.pathsep}{os.environ['PATH']}"
        process = subprocess.Popen(
            server.command(port),
            cwd=folder,
            env=os.environ | {"PATH": path, "OTREE_PRODUCTION": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            wait_for(process, port)
            yield port
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def wait_for(process, port):
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        sleep(0.1)
    sys.exit(f"{process.args} did not start.")


async def play(server, connection, random, moves):
    """Adds [sent, answered] to `moves` for each move. The second is None until the answer."""
    played = -1
    if server.greeting is not None:
        await connection.send(json.dumps(server.greeting))
    move = None
    async for message in connection:
        state = server.state(json.loads(message))
        if not state or state["turn"] <= played:
            continue
        if move and move[1] is None:
            move[1] = perf_counter()
        if state["mine"]:
            played = state["turn"]
            await asyncio.sleep(random.uniform(0.5, 1.5))
            move = [perf_counter(), None]
            moves.append(move)
            await connection.send(json.dumps(server.move(state)))


async def crowd(server, urls):
    """The delays of the moves that were sent after the warm-up, and how many were answered."""
    options = {"proxy": None, "compression": None, "open_timeout": None, "ping_interval": None}
    connections = [await connect(url, **options) for url in urls]
    moves = []
    players = [
        asyncio.create_task(play(server, connection, Random(number), moves))
        for number, connection in enumerate(connections)
    ]
    start = perf_counter() + WARM_UP
    failed, _ = await asyncio.wait(players, timeout=WARM_UP + SECONDS)
    end = perf_counter()
    for player in failed:
        player.result()
    assert not failed, "the server closed a connection"
    delays = [(answered or end) - sent for sent, answered in moves if (answered or end) > start]
    return delays, sum(answered > start for _, answered in moves if answered) / (end - start)


def measure(server, players):
    with serving(server) as port:
        urls = [f"ws://127.0.0.1:{port}{path}" for path in server.sockets(port, players)]
        delays, rate = asyncio.run(crowd(server, urls))
    cuts = quantiles(delays, n=20)
    print(
        f"{type(server).__name__:6} {players:5} players: {rate:4.0f} moves a second; delay "
        f"{1000 * cuts[9]:5.0f} ms (median), {1000 * cuts[18]:5.0f} ms (95th percentile)",
        flush=True,
    )
    return cuts[18]


if __name__ == "__main__":
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    servers = {"higgle": Higgle(), "otree": OTree()}
    named = [servers[word] for word in sys.argv[1:] if word in servers]
    sizes = [int(word) for word in sys.argv[1:] if word not in servers]
    for server in named or servers.values():
        for players in sizes or PLAYERS:
            if measure(server, players) > TOO_SLOW:
                break
