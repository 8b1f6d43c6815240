"""Where a server is and how to log in to it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from tkr_search.indexing.errors import TkrError

_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?"
_URL = re.compile(
    rf"(?P<scheme>https?)://(?:(?P<user>[^:]*):(?P<password>.*)@)?(?P<hosts>{_HOST}(?:,{_HOST})*)"
    r"(?P<path>(?:/[\w.-]+)*)/(?P<prefix>[a-z0-9][a-z0-9_.-]{0,200})/?"
)


@dataclass(frozen=True)
class Address:
    name: str
    nodes: list[str]
    prefix: str
    ca_certificate: str | None
    login: tuple[str, str] | None = field(repr=False)
    api_key: str | None = field(repr=False)


def parse_address(url: str) -> Address:
    if not (parts := _URL.fullmatch(url)):  # not echoed, since it may hold a password
        raise TkrError("Write a server's store as http(s)://HOST:PORT/NAME, with NAME of a-z, 0-9, - and _.")
    scheme, path = parts["scheme"], parts["path"]
    default_port = 443 if scheme == "https" else 80
    hosts = [
        host if re.search(r":\d+$", host) else f"{host}:{default_port}" for host in parts["hosts"].split(",")
    ]
    user = unquote(parts["user"] or "") or os.environ.get("TKR_ES_USER") or "elastic"
    password = unquote(parts["password"] or "") or os.environ.get("TKR_ES_PASSWORD")
    certificate = os.environ.get("TKR_ES_CA_CERT") if scheme == "https" else None
    if certificate and not Path(certificate).exists():
        raise TkrError(f"TKR_ES_CA_CERT names {certificate}, which does not exist; name the CA's PEM file.")
    api_key = os.environ.get("TKR_ES_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]*", api_key):
        raise TkrError(
            "TKR_ES_API_KEY holds spaces or other stray characters; give the key's `encoded` form."
        )
    return Address(
        name=f"{scheme}://{parts['hosts']}{path}/{parts['prefix']}",
        nodes=[f"{scheme}://{host}{path}" for host in hosts],
        prefix=parts["prefix"],
        ca_certificate=certificate or None,
        login=(user, password) if password and not api_key else None,
        api_key=api_key or None,
    )
