"""Fetching Elasticsearch and OpenSearch."""

import fcntl
import os
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from scripts.server_processes import ServerError, run_tool

ELASTICSEARCH_VERSION = "8.19.0"
OPENSEARCH_VERSION = "3.5.0"


def missing_requirement(opensearch: bool = False, secure: bool = False) -> str | None:
    """Why such a server cannot run here, or None if it can."""
    if opensearch:
        if not server_home(opensearch).exists() and not shutil.which("micromamba"):
            return "needs micromamba to fetch OpenSearch"
        return None
    if not java_home():
        return "needs Java 17 or later to run Elasticsearch"
    if not server_home(opensearch).exists() and not shutil.which("mvn"):
        return "needs Maven (mvn) to fetch Elasticsearch"
    if secure and not shutil.which("openssl"):
        return "needs openssl to make a certificate"
    return None


def cache_folder() -> Path:
    """In the temporary folder, because the user that a server runs as cannot read root's home."""
    folder = Path(tempfile.gettempdir()) / f"tkr-search-servers-{os.getuid()}"
    if not folder.exists():
        make_readable_folder(folder)
    if folder.lstat().st_uid != os.getuid():
        raise ServerError(f"{folder} belongs to another user: remove it or set TMPDIR.")
    return folder


def make_readable_folder(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)


def server_home(opensearch: bool) -> Path:
    if opensearch:
        return cache_folder() / f"opensearch-{OPENSEARCH_VERSION}" / "libexec" / "opensearch"
    return cache_folder() / f"elasticsearch-{ELASTICSEARCH_VERSION}"


def fetch(opensearch: bool) -> None:
    home = server_home(opensearch)
    with (cache_folder() / "fetch.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (home / "fetched").exists():
            return
        if opensearch:
            prefix = home.parent.parent
            shutil.rmtree(prefix, ignore_errors=True)
            package = f"opensearch={OPENSEARCH_VERSION}"
            run_tool(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", package], umask=0o022)
        else:
            _fetch_elasticsearch(home)
        make_readable_folder(home / "plugins")
        (home / "fetched").touch()


def _fetch_elasticsearch(home: Path) -> None:
    artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{ELASTICSEARCH_VERSION}:zip"
    with tempfile.TemporaryDirectory() as downloads:
        copy = ["mvn", "-B", "-q", "dependency:copy", f"-Dartifact={artifact}"]
        run_tool([*copy, f"-DoutputDirectory={downloads}"], cwd=downloads)
        with zipfile.ZipFile(next(Path(downloads).glob("*.zip"))) as archive:
            archive.extractall(home.parent)
    for path in [home, *home.rglob("*")]:  # zipfile drops file modes
        path.chmod(0o755 if path.is_dir() or path.parent.name == "bin" else 0o644)


def java_home() -> str | None:
    try:
        report = run_tool(["java", "-XshowSettings:properties", "-version"])
    except ServerError:
        return None
    properties = dict(re.findall(r"(\S+) = (.*)", report))
    return properties["java.home"] if float(properties["java.specification.version"]) >= 17 else None
