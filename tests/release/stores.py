"""The stores that each release wrote, put back where a test wants them."""

import gzip
import json
from pathlib import Path

import httpx


def replay_server_writes(location, release):
    url, _, name = location.rpartition("/")
    writes = (
        (Path(__file__).with_name(release) / "server_writes.jsonl")
        .read_text()
        .replace('"released-', f'"{name}-')
    )
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as server:
        for write in map(json.loads, writes.splitlines()):
            if "put" in write:
                server.put(write["put"], json=write["body"]).raise_for_status()
            for action in write.get("bulk", ()):
                method, route, body = {
                    "index": ("PUT", "_doc", action.get("_source")),
                    "update": ("POST", "_update", {"doc": action.get("doc")}),
                    "delete": ("DELETE", "_doc", None),
                }[action.get("_op_type", "index")]
                path = f"{action['_index']}/{route}/{action['_id']}?refresh=true"
                server.request(method, path, json=body).raise_for_status()


def released_store(location, release="d0e287f"):
    if location.startswith("http"):
        replay_server_writes(location, release)
    else:
        Path(location).write_bytes(
            gzip.decompress((Path(__file__).with_name(release) / "store.db.gz").read_bytes())
        )
    return location
