"""Runs a real Elasticsearch or OpenSearch on loopback, without Docker, for tests and benchmarks.

    python -m scripts.search_server start [--port 9200] [--nodes 3] [--secure] [--opensearch] [--heap 1g]
    python -m scripts.search_server stop [--port 9200]

From Python: `with Cluster(nodes=3) as cluster: ...`. Stopping a cluster deletes its data.
The Elasticsearch is Elastic's test distribution: the core API and security, without Painless, reindex, the
language analysers or `GET /` (ask `GET /_nodes` for the version). It checks passwords and TLS, but cannot
create API keys: the index that holds them needs one of the missing analysers.
"""

import argparse
import base64
import contextlib
import fcntl
import json
import os
import re
import secrets
import shutil
import ssl
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any, Self

from scripts.server_downloads import (
    cache_folder,
    fetch,
    java_home,
    make_readable_folder,
    missing_requirement,
    server_home,
)
from scripts.server_processes import (
    LOOPBACK,
    ServerError,
    is_running,
    make_certificates,
    ordinary_user,
    remove_cluster,
    reserve_ports,
    run_tool,
    stop_processes,
)

START_SECONDS = 400


class Cluster:
    """Nodes on free ports, or from `port` upwards. A secure one wants HTTPS and the user `elastic`."""

    username = "elastic"

    def __init__(
        self,
        nodes: int = 1,
        secure: bool = False,
        opensearch: bool = False,
        heap: str = "512m",
        port: int | None = None,
    ) -> None:
        if nodes < 1:
            raise ServerError("A cluster needs at least one node.")
        if secure and opensearch:
            raise ServerError("This OpenSearch has no security plugin: only Elasticsearch can be secure.")
        self._secure, self._opensearch, self._heap = secure, opensearch, heap
        self._product = "opensearch" if opensearch else "elasticsearch"
        ports = reserve_ports([port + i if port else 0 for i in range(nodes)] + [0] * nodes)
        self._http_ports, self._transport_ports = ports[:nodes], ports[nodes:]
        self._folder = _cluster_folder(ports[0])
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self.urls = [f"{'https' if secure else 'http'}://{LOOPBACK}:{each}" for each in self._http_ports]
        self.url = self.urls[0]
        self.password = secrets.token_hex(12) if secure else None
        self.ca_certificate = str(self._folder / "tls" / "ca.crt") if secure else None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        if reason := missing_requirement(self._opensearch, self._secure):
            raise ServerError(f"This {reason}.")
        if any(map(is_running, self._folder.glob("node-*"))):
            raise ServerError(f"A cluster is still running here: stop --port {self._http_ports[0]} first.")
        fetch(self._opensearch)
        shutil.rmtree(self._folder, ignore_errors=True)
        try:
            make_readable_folder(self._folder)
            if self._secure:
                make_certificates(self._folder / "tls")
            for i in range(len(self.urls)):
                self._configure(i)
                self._launch(i)
            for i in range(len(self.urls)):
                self._wait_for(i)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        remove_cluster(self._folder)
        while self._processes:
            self._processes.popitem()[1].wait()

    def stop_node(self, i: int, kill: bool = True) -> None:
        """Ends a node as a crash would, or lets it shut down in order. Its data stays."""
        stop_processes(self._node(i), kill)
        if process := self._processes.pop(i, None):
            process.wait()

    def start_node(self, i: int) -> None:
        """Starts a stopped node on its old port and data, and waits until it has joined."""
        if not is_running(self._node(i)):
            self._launch(i)
        self._wait_for(i)

    def _node(self, i: int) -> Path:
        return self._folder / f"node-{i}"

    def _settings(self, i: int) -> dict[str, Any]:
        work = self._node(i) / "work"
        settings: dict[str, Any] = {
            "cluster.name": f"tkr-{self._http_ports[0]}",
            "node.name": f"node-{i}",
            "path.data": str(work / "data"),
            "path.logs": str(work / "logs"),
            "network.host": LOOPBACK,
            "http.port": self._http_ports[i],
            "transport.port": self._transport_ports[i],
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        if len(self.urls) == 1:
            settings["discovery.type"] = "single-node"
        else:
            leaders = "cluster_manager" if self._opensearch else "master"
            settings[f"cluster.initial_{leaders}_nodes"] = [f"node-{n}" for n in range(len(self.urls))]
            settings["discovery.seed_hosts"] = [f"{LOOPBACK}:{port}" for port in self._transport_ports]
        if not self._opensearch:
            settings["xpack.security.enabled"] = self._secure
        for layer in ("http", "transport") if self._secure else ():
            prefix = f"xpack.security.{layer}.ssl"
            settings[f"{prefix}.enabled"] = True
            settings[f"{prefix}.key"] = "node.key"
            settings[f"{prefix}.certificate"] = "node.crt"
            settings[f"{prefix}.certificate_authorities"] = "ca.crt"
        return settings

    def _configure(self, i: int) -> None:
        make_readable_folder(self._node(i))
        work = self._node(i) / "work"
        config = work / "config"
        shutil.copytree(server_home(self._opensearch) / "config", config)
        (work / "tmp").mkdir()
        lines = [f"{name}: {json.dumps(value)}\n" for name, value in self._settings(i).items()]
        (config / f"{self._product}.yml").write_text("".join(lines))
        # The installation is shared and read-only, so drop the options that write logs and dumps into it.
        options = (config / "jvm.options").read_text().splitlines(keepends=True)
        (config / "jvm.options").write_text("".join(o for o in options if not re.search("logs/|HeapDump", o)))
        if self._secure:
            shutil.copytree(self._folder / "tls", config, dirs_exist_ok=True)
        if user := ordinary_user():
            for path in [work, *work.rglob("*")]:
                os.chown(path, user["user"], user["group"])
        if self._secure:
            keystore = server_home(self._opensearch) / "bin" / "elasticsearch-keystore"
            add_password = [keystore, "add", "--stdin", "--force", "bootstrap.password"]
            run_tool(add_password, input=self.password, **self._process_options(i))

    def _process_options(self, i: int) -> dict[str, Any]:
        work = self._node(i) / "work"
        prefix = "OPENSEARCH" if self._opensearch else "ES"
        java = server_home(True).parent.parent / "lib" / "jvm" if self._opensearch else java_home()
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            f"{prefix}_JAVA_HOME": str(java),
            f"{prefix}_JAVA_OPTS": f"-Xms{self._heap} -Xmx{self._heap}",
            f"{prefix}_PATH_CONF": str(work / "config"),
            f"{prefix}_TMPDIR": str(work / "tmp"),
        }
        return {"env": environment, "cwd": work, **ordinary_user()}

    def _launch(self, i: int) -> None:
        with (self._node(i) / "output.log").open("ab") as log:
            fcntl.flock(log, fcntl.LOCK_EX)  # inherited by the node: see is_running
            self._processes[i] = subprocess.Popen(
                [server_home(self._opensearch) / "bin" / self._product],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._process_options(i),
            )
        (self._node(i) / "pid").write_text(str(self._processes[i].pid))

    def _wait_for(self, i: int) -> None:
        running = len(self._processes)
        # Without a majority no cluster forms, and all that a node can do is answer.
        has_majority = running > len(self.urls) / 2
        health = f"_cluster/health?wait_for_nodes={running}&timeout=2s"
        if running == len(self.urls):
            health += "&wait_for_status=yellow"  # a restarted node answers before its shards are back
        request = urllib.request.Request(f"{self.urls[i]}/{health if has_majority else '_nodes/_local/os'}")
        if self._secure:
            credentials = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
            request.add_header("Authorization", f"Basic {credentials}")
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.ca_certificate))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and all(p.poll() is None for p in self._processes.values()):
            with contextlib.suppress(OSError), opener.open(request, timeout=10):
                return
            time.sleep(0.5)
        failed = next((n for n, process in self._processes.items() if process.poll() is not None), i)
        output = (self._node(failed) / "output.log").read_text(errors="replace")
        raise ServerError(f"Node {failed} did not start. Its last output:\n{output[-3000:]}")


def _cluster_folder(port: int) -> Path:
    return cache_folder() / f"cluster-{port}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    start = commands.add_parser("start", help="start a cluster, print its URL and leave it running")
    start.add_argument("--nodes", type=int, default=1, help="further nodes take the ports after --port")
    start.add_argument("--secure", action="store_true", help="HTTPS and a password, printed on stderr")
    start.add_argument("--opensearch", action="store_true", help="OpenSearch instead of Elasticsearch")
    start.add_argument("--heap", default="1g", help="Java heap of each node")
    stop = commands.add_parser("stop", help="stop the cluster started on a port, and delete its data")
    for command in (start, stop):
        command.add_argument("--port", type=int, default=9200)
    arguments = parser.parse_args()
    if arguments.command == "stop":
        if not _cluster_folder(arguments.port).exists():
            print(f"This script has started nothing on port {arguments.port}.", file=sys.stderr)
        remove_cluster(_cluster_folder(arguments.port))
        return
    cluster = Cluster(arguments.nodes, arguments.secure, arguments.opensearch, arguments.heap, arguments.port)
    cluster.start()
    print(cluster.url)
    if arguments.secure:
        print(f"user: {cluster.username}\npassword: {cluster.password}", file=sys.stderr)
        print(f"CA certificate: {cluster.ca_certificate}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except ServerError as error:
        sys.exit(str(error))
