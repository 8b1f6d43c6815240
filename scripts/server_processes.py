"""The processes, ports and certificates of a test server."""

import contextlib
import fcntl
import os
import pwd
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 60


class ServerError(Exception):
    """A server could not be fetched, started or stopped."""


def run_tool(command: list[Any], **options: Any) -> str:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    except OSError as error:
        raise ServerError(f"Cannot run {command[0]}: {error}") from None
    if done.returncode:
        raise ServerError(f"{command[0]} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def ordinary_user() -> dict[str, Any]:
    """Arguments for Popen. Both servers refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def reserve_ports(wanted: list[int]) -> list[int]:
    """Checks that the ports are free, and turns each 0 into a free one."""
    with contextlib.ExitStack() as held:
        try:
            listeners = [held.enter_context(socket.create_server((LOOPBACK, port))) for port in wanted]
        except (OSError, OverflowError) as error:
            raise ServerError(f"Cannot use that port: {error}") from None
        return [listener.getsockname()[1] for listener in listeners]


def make_certificates(folder: Path) -> None:
    """Like the CA that Elasticsearch generates, this one has no keyUsage."""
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
        run_tool(command.split(), cwd=folder)
    (folder / "ca.key").unlink()


def is_running(node: Path) -> bool:
    """A node's processes hold a lock on its log. Unlike a pid, a lock cannot pass to a stranger."""
    try:
        with (node / "output.log").open("rb") as log:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def stop_processes(node: Path, kill: bool) -> None:
    for how in [signal.SIGKILL] if kill else [signal.SIGTERM, signal.SIGKILL]:
        if is_running(node):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(int((node / "pid").read_text()), how)  # the launcher and the server that it starts
        deadline = time.monotonic() + STOP_SECONDS
        while is_running(node) and time.monotonic() < deadline:
            time.sleep(0.1)
    if is_running(node):
        raise ServerError(f"The server in {node} does not stop.")


def remove_cluster(folder: Path) -> None:
    for node in folder.glob("node-*"):
        stop_processes(node, kill=True)
    shutil.rmtree(folder, ignore_errors=True)
