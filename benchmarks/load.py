"""Latency and memory of `tkr serve` under load, on a server that it starts on loopback.

python -m benchmarks.load STORE [--reader R] [--seconds N] [--clients N]

Most clients ask questions and the rest look up concepts. It fails if any status is not 200 or 503.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import numpy
import psutil

LOOKING_CLIENTS = 4
MOST_REQUESTS_OF_CLIENT = 5000
MOST_SECONDS = 1800
_LOOKUP_PAUSE = 0.2
_MEMORY_SAMPLES = 10
_PATIENCE_SECONDS = 600
_QUESTIONS = Path(__file__).parent.parent / "examples" / "questions.jsonl"

Request = tuple[str, str, dict[str, Any] | None]  # its kind, path and body


@contextmanager
def own_server(store: str, reader: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "tkr_search", "serve", "--port=0", "--store", store, "--reader", reader]
    environment = {name: value for name, value in os.environ.items() if name != "TKR_TOKEN"}
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
    assert server.stderr
    try:
        for line in server.stderr:
            if url := re.match(r"Serving on (http://127\.0\.0\.1:\d+)", line):
                threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
                yield url[1], psutil.Process(server.pid)
                return
            sys.stderr.write(line)
        sys.exit("The server did not start.")
    finally:
        server.kill()
        server.wait()


def questions_about(hashtags: list[str]) -> list[Request]:
    """The example questions, their posts tagged with the store's hashtags; and questions to the store."""
    examples = [json.loads(line) for line in _QUESTIONS.read_text(encoding="utf-8").splitlines()]
    requests: list[Request] = []
    for hashtag, example in zip(hashtags, cycle(examples)):
        requests.append(("answer", "/api/answer", example | {"tweet": f"{example['tweet']} #{hashtag}"}))
        requests.append(("ask", "/api/ask", {"question": f"What happened at #{hashtag}?"}))
    return requests


class Load:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http
        self.statuses: Counter[tuple[str, str]] = Counter()
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    async def client(self, requests: list[Request], first: int, until: float, pause: float = 0.0) -> None:
        for kind, path, body in islice(cycle(requests), first, first + MOST_REQUESTS_OF_CLIENT):
            if (began := time.monotonic()) >= until:
                return
            try:
                response = await self._http.request("POST" if body else "GET", path, json=body)
            except httpx.HTTPError as error:
                self.statuses[kind, type(error).__name__] += 1
                return
            self.statuses[kind, str(response.status_code)] += 1
            self.seconds[kind if response.is_success else "refusals"].append(time.monotonic() - began)
            wait = float(response.headers.get("retry-after", pause))
            await asyncio.sleep(min(wait, max(0.0, until - time.monotonic())))

    async def look_up(self, kind: str, hashtags: list[str], until: float) -> None:
        requests: list[Request] = [(kind, f"/api/concepts/{quote(tag)}", None) for tag in hashtags]
        firsts = (each * len(requests) // LOOKING_CLIENTS for each in range(LOOKING_CLIENTS))
        await asyncio.gather(*(self.client(requests, first, until, _LOOKUP_PAUSE) for first in firsts))

    def report(self) -> None:
        print("\nrequests        status   count")
        for (kind, status), count in sorted(self.statuses.items()):
            print(f"{kind:<15} {status:<6} {count:>7,}")
        print(f"\n{'latency, ms':<15}{'median':>10}{'95%':>10}{'longest':>10}")
        for kind, seconds in sorted(self.seconds.items()):
            figures = 1000 * numpy.percentile(seconds, [50, 95, 100])
            print(f"{kind:<15}" + "".join(f"{figure:>10,.1f}" for figure in figures))


async def print_memory(server: psutil.Process, seconds: float) -> None:
    print("seconds  server memory, MiB")
    began = time.monotonic()
    for sample in range(_MEMORY_SAMPLES + 1):
        await asyncio.sleep(began + seconds * sample / _MEMORY_SAMPLES - time.monotonic())
        print(f"{time.monotonic() - began:>7.1f}  {server.memory_info().rss / 2**20:,.0f}", flush=True)


async def measure(url: str, server: psutil.Process, seconds: float, clients: int) -> Load:
    # An idle connection is dropped here before the server drops it, or a request could race with that.
    limits = httpx.Limits(keepalive_expiry=1)
    async with httpx.AsyncClient(
        base_url=url, timeout=_PATIENCE_SECONDS, limits=limits, trust_env=False
    ) as http:
        hashtags = [each["hashtag"] for each in (await http.get("/api/hashtags?limit=20")).json()["hashtags"]]
        if not hashtags:
            sys.exit("The store has no hashtags.")
        questions = questions_about(hashtags)
        for _, path, body in questions[:2]:  # waits for the model, and warms it up
            if not (response := await http.post(path, json=body)).is_success:
                sys.exit(response.json()["error"])
        load = Load(http)
        await load.look_up("look-up, idle", hashtags, time.monotonic() + min(seconds, 10))
        until = time.monotonic() + seconds
        asking = (load.client(questions, first, until) for first in range(clients))
        await asyncio.gather(
            *asking, load.look_up("look-up, busy", hashtags, until), print_memory(server, seconds)
        )
    return load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--reader", default="default")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=28, help="those that ask questions")
    arguments = parser.parse_args()
    if not 0 < arguments.seconds <= MOST_SECONDS:
        parser.error(f"--seconds must be above 0 and at most {MOST_SECONDS}")
    with own_server(arguments.store, arguments.reader) as (url, server):
        load = asyncio.run(measure(url, server, arguments.seconds, arguments.clients))
    load.report()
    if {status for _, status in load.statuses} - {"200", "503"}:
        sys.exit("Some requests failed with other than 503.")


if __name__ == "__main__":
    main()
