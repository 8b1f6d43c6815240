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
import pwd
import re
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path
from typing import Any, Self

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 60
ELASTICSEARCH_VERSION = "8.19.0"
OPENSEARCH_VERSION = "3.5.0"
START_SECONDS = 400


class ServerError(Exception):
    """A server could not be fetched, started or stopped."""


def _run_tool(command: list[Any], **options: Any) -> str:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    except OSError as error:
        raise ServerError(f"Cannot run {command[0]}: {error}") from None
    if done.returncode:
        raise ServerError(f"{command[0]} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def _ordinary_user() -> dict[str, Any]:
    """Popen's arguments to run as `nobody` if we are root, as which both servers refuse to run."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _reserve_ports(wanted: list[int]) -> list[int]:
    """Checks that the ports are free, and turns each 0 into a free one."""
    with contextlib.ExitStack() as held:
        try:
            listeners = [held.enter_context(socket.create_server((LOOPBACK, port))) for port in wanted]
        except (OSError, OverflowError) as error:
            raise ServerError(f"Cannot use that port: {error}") from None
        return [listener.getsockname()[1] for listener in listeners]


def _make_certificates(folder: Path) -> None:
    """Makes a CA and a node's certificate. Like Elasticsearch's own, the CA has no keyUsage."""
    folder.mkdir(mode=0o700)
    (folder / "openssl.cnf").write_text(
        "[req]\ndistinguished_name = name\n[name]\n"
        "[ca]\nbasicConstraints = critical,CA:true\nsubjectKeyIdentifier = hash\n"
        f"[node]\nsubjectAltName = IP:{LOOPBACK},DNS:localhost\nauthorityKeyIdentifier = keyid\n"
    )
    request = "openssl req -config openssl.cnf -newkey rsa:2048 -nodes"
    for command in (
        f"{request} -x509 -days 30 -extensions ca -subj /CN=throwaway-ca -keyout ca.key -out ca.crt",
        f"{request} -subj /CN=localhost -keyout node.key -out node.csr",
        "openssl x509 -req -in node.csr -days 30 -CA ca.crt -CAkey ca.key -CAcreateserial"
        " -extfile openssl.cnf -extensions node -out node.crt",
    ):
        _run_tool(command.split(), cwd=folder)
    (folder / "ca.key").unlink()


def _is_running(node: Path) -> bool:
    """Whether a process holds the lock on the node's log. Unlike a pid, a lock is never reused."""
    try:
        with (node / "output.log").open("rb") as log:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def _stop_processes(node: Path, kill: bool) -> None:
    for how in [signal.SIGKILL] if kill else [signal.SIGTERM, signal.SIGKILL]:
        if _is_running(node):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(int((node / "pid").read_text()), how)  # the launcher and the server that it starts
        deadline = time.monotonic() + STOP_SECONDS
        while _is_running(node) and time.monotonic() < deadline:
            time.sleep(0.1)
    if _is_running(node):
        raise ServerError(f"The server in {node} does not stop.")


def _remove_cluster(folder: Path) -> None:
    for node in folder.glob("node-*"):
        _stop_processes(node, kill=True)
    shutil.rmtree(folder, ignore_errors=True)


def missing_requirement(opensearch: bool = False, secure: bool = False) -> str | None:
    """Why such a server cannot run here, or None if it can."""
    if opensearch:
        if not _server_home(opensearch).exists() and not shutil.which("micromamba"):
            return "needs micromamba to fetch OpenSearch"
        return None
    if not _java_home():
        return "needs Java 17 or later to run Elasticsearch"
    if not _server_home(opensearch).exists() and not shutil.which("mvn"):
        return "needs Maven (mvn) to fetch Elasticsearch"
    if secure and not shutil.which("openssl"):
        return "needs openssl to make a certificate"
    return None


def _cache_folder() -> Path:
    """Where servers are kept: the temporary folder, since their user cannot read root's home."""
    folder = Path(tempfile.gettempdir()) / f"tkr-search-servers-{os.getuid()}"
    if not folder.exists():
        _make_readable_folder(folder)
    if folder.lstat().st_uid != os.getuid():
        raise ServerError(f"{folder} belongs to another user: remove it or set TMPDIR.")
    return folder


def _make_readable_folder(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)


def _server_home(opensearch: bool) -> Path:
    if opensearch:
        return _cache_folder() / f"opensearch-{OPENSEARCH_VERSION}" / "libexec" / "opensearch"
    return _cache_folder() / f"elasticsearch-{ELASTICSEARCH_VERSION}"


def _fetch(opensearch: bool) -> None:
    home = _server_home(opensearch)
    with (_cache_folder() / "fetch.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (home / "fetched").exists():
            return
        if opensearch:
            prefix = home.parent.parent
            shutil.rmtree(prefix, ignore_errors=True)
            package = f"opensearch={OPENSEARCH_VERSION}"
            _run_tool(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", package], umask=0o022)
        else:
            _fetch_elasticsearch(home)
        _make_readable_folder(home / "plugins")
        (home / "fetched").touch()


def _fetch_elasticsearch(home: Path) -> None:
    artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{ELASTICSEARCH_VERSION}:zip"
    with tempfile.TemporaryDirectory() as downloads:
        copy = ["mvn", "-B", "-q", "dependency:copy", f"-Dartifact={artifact}"]
        _run_tool([*copy, f"-DoutputDirectory={downloads}"], cwd=downloads)
        with zipfile.ZipFile(next(Path(downloads).glob("*.zip"))) as archive:
            archive.extractall(home.parent)
    for path in [home, *home.rglob("*")]:  # zipfile drops file modes
        path.chmod(0o755 if path.is_dir() or path.parent.name == "bin" else 0o644)


def _java_home() -> str | None:
    try:
        report = _run_tool(["java", "-XshowSettings:properties", "-version"])
    except ServerError:
        return None
    properties = dict(re.findall(r"(\S+) = (.*)", report))
    return properties["java.home"] if float(properties["java.specification.version"]) >= 17 else None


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
        ports = _reserve_ports([port + i if port else 0 for i in range(nodes)] + [0] * nodes)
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
        if any(map(_is_running, self._folder.glob("node-*"))):
            raise ServerError(f"A cluster is still running here: stop --port {self._http_ports[0]} first.")
        _fetch(self._opensearch)
        shutil.rmtree(self._folder, ignore_errors=True)
        try:
            _make_readable_folder(self._folder)
            if self._secure:
                _make_certificates(self._folder / "tls")
            for i in range(len(self.urls)):
                self._configure(i)
                self._launch(i)
            for i in range(len(self.urls)):
                self._wait_for(i)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        _remove_cluster(self._folder)
        while self._processes:
            self._processes.popitem()[1].wait()

    def stop_node(self, i: int, kill: bool = True) -> None:
        """Ends a node as a crash would, or lets it shut down in order. Its data stays."""
        _stop_processes(self._node(i), kill)
        if process := self._processes.pop(i, None):
            process.wait()

    def start_node(self, i: int) -> None:
        """Starts a stopped node on its old port and data, and waits until it has joined."""
        if not _is_running(self._node(i)):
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
        _make_readable_folder(self._node(i))
        work = self._node(i) / "work"
        config = work / "config"
        shutil.copytree(_server_home(self._opensearch) / "config", config)
        (work / "tmp").mkdir()
        lines = [f"{name}: {json.dumps(value)}\n" for name, value in self._settings(i).items()]
        (config / f"{self._product}.yml").write_text("".join(lines))
        # The installation is shared and read-only, so drop the options that write logs and dumps into it.
        options = (config / "jvm.options").read_text().splitlines(keepends=True)
        (config / "jvm.options").write_text("".join(o for o in options if not re.search("logs/|HeapDump", o)))
        if self._secure:
            shutil.copytree(self._folder / "tls", config, dirs_exist_ok=True)
        if user := _ordinary_user():
            for path in [work, *work.rglob("*")]:
                os.chown(path, user["user"], user["group"])
        if self._secure:
            keystore = _server_home(self._opensearch) / "bin" / "elasticsearch-keystore"
            add_password = [keystore, "add", "--stdin", "--force", "bootstrap.password"]
            _run_tool(add_password, input=self.password, **self._process_options(i))

    def _process_options(self, i: int) -> dict[str, Any]:
        work = self._node(i) / "work"
        prefix = "OPENSEARCH" if self._opensearch else "ES"
        java = _server_home(True).parent.parent / "lib" / "jvm" if self._opensearch else _java_home()
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            f"{prefix}_JAVA_HOME": str(java),
            f"{prefix}_JAVA_OPTS": f"-Xms{self._heap} -Xmx{self._heap}",
            f"{prefix}_PATH_CONF": str(work / "config"),
            f"{prefix}_TMPDIR": str(work / "tmp"),
        }
        return {"env": environment, "cwd": work, **_ordinary_user()}

    def _launch(self, i: int) -> None:
        with (self._node(i) / "output.log").open("ab") as log:
            fcntl.flock(log, fcntl.LOCK_EX)  # inherited by the node: see is_running
            self._processes[i] = subprocess.Popen(
                [_server_home(self._opensearch) / "bin" / self._product],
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
    return _cache_folder() / f"cluster-{port}"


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
        _remove_cluster(_cluster_folder(arguments.port))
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
