"""What can be checked without a Docker engine: that the files agree with each other and expose nothing."""

import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

ROOT = Path(__file__).parent.parent
COMPOSE_TEXT = (ROOT / "docker" / "compose.yaml").read_text()
COMPOSE = yaml.safe_load(COMPOSE_TEXT)
SERVICES = COMPOSE["services"]
DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports
    assert all(port.startswith("127.0.0.1:") for port in ports)
    assert not any("network_mode" in service for service in SERVICES.values())


def test_elasticsearch_has_a_health_check_and_keeps_its_data():
    server = SERVICES["elasticsearch"]
    assert "_cluster/health" in server["healthcheck"]["test"][-1]
    volume, target = server["volumes"][0].split(":")
    assert volume in COMPOSE["volumes"]
    assert target == "/usr/share/elasticsearch/data"


@pytest.mark.parametrize("name", ["tkr", "tkr-gpu", "web"])
def test_a_client_waits_for_its_store_and_keeps_its_models(name):
    service = SERVICES[name]
    store = urlsplit(service["environment"]["TKR_STORE"])
    assert service["depends_on"][store.hostname]["condition"] == "service_healthy"
    model_cache = re.search(r"HF_HOME=(\S+)", DOCKERFILE)[1]
    assert f"models:{model_cache}" in service["volumes"]
    assert (ROOT / "docker" / service["build"]["context"] / service["build"]["dockerfile"]).is_file()


@pytest.mark.parametrize("name", ["tkr", "tkr-gpu", "web"])
def test_a_client_can_write_its_working_folder_and_keeps_no_model_there(name):
    service = SERVICES[name]
    assert re.search(r"^WORKDIR (\S+)", DOCKERFILE, re.MULTILINE)[1] == "/data"
    assert "${TKR_DATA:-../examples}:/data" in service["volumes"] and not service.get("read_only")
    assert service["user"] == "${TKR_USER:-1000:1000}"
    assert re.findall(r"(?:HF_HOME|TKR_CACHE)=(/\w+)", DOCKERFILE) == ["/models", "/models"]


def test_a_plain_start_needs_neither_token_nor_gpu():
    assert [name for name, service in SERVICES.items() if "profiles" not in service] == ["elasticsearch"]
    assert not re.search(r"\$\{\w+:?\?", COMPOSE_TEXT)
    assert [name for name, service in SERVICES.items() if "deploy" in service] == ["tkr-gpu"]


def test_web_publishes_the_port_it_serves_and_has_no_built_in_token():
    web = SERVICES["web"]
    port = web["command"][web["command"].index("--port") + 1]
    assert web["ports"][0].endswith(f":{port}")
    assert web["environment"]["TKR_TOKEN"] is None


def test_the_image_runs_tkr_as_an_ordinary_user():
    assert re.findall(r"^USER (\S+)", DOCKERFILE, re.MULTILINE)[-1] not in ("root", "0")
    assert (
        re.search(r'^ENTRYPOINT \["(\w+)"\]', DOCKERFILE, re.MULTILINE)[1] in PYPROJECT["project"]["scripts"]
    )


def test_the_build_context_holds_all_that_the_package_needs():
    kept = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    packages = PYPROJECT["tool"]["setuptools"]["package-dir"].values()
    assert {"pyproject.toml", PYPROJECT["project"]["readme"], *packages} <= kept
