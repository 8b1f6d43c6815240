import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tkr_search.web import guards
from tkr_search.web.guards import Access

JSON = {"Content-Type": "application/json"}
ASKED = {"question": "Which river?", "tweet": "The Tarrow #OsselbyFlood"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]:8000"])
def test_local_host_headers_pass(api, host):
    assert api.get("/api/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", ""])
def test_other_host_headers_are_refused(api, host):
    for path in ("/", "/api/health"):
        response = api.get(path, headers={"Host": host})
        assert response.status_code == 403 and "Host" in response.json()["error"]


def test_the_token_guards_every_route_but_no_page(serve):
    access = Access("open-sesame", local_only=False)
    api = serve(access=access)
    described = api.get("/openapi.json")
    for path, methods in described.json()["paths"].items():
        [(method, operation)] = methods.items()
        response = api.request(method, path)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
        assert operation["security"]
    for wrong in (b"Bearer open", b"Bearer", b"Basic open-sesame", b"open-sesame", b"Bearer \xe9"):
        assert api.get("/api/health", headers={"Authorization": wrong}).status_code == 401
    right = {"Authorization": "Bearer open-sesame", "Host": "example.com"}
    assert api.get("/api/health", headers=right).status_code == 200
    assert api.get("/").status_code == 200
    assert "open-sesame" not in described.text + repr(access)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, 413)])
def test_body_limit(api, chunked, excess, status):
    body = json.dumps(ASKED).encode().ljust(guards.MOST_BODY_BYTES + excess)
    content = (body[at : at + 9000] for at in range(0, len(body), 9000)) if chunked else body
    response = api.post("/api/answer", content=content, headers=JSON)
    assert (response.status_code, "error" in response.json()) == (status, bool(excess))


def test_url_limit(api):
    response = api.get("/api/search", params={"query": "a" * guards.MOST_URL_BYTES})
    assert response.status_code == 414 and "URL" in response.json()["error"]


def test_a_body_that_never_comes(api, monkeypatch):
    monkeypatch.setattr(guards, "BODY_SECONDS", 0.05)
    with closing(http.client.HTTPConnection(api.base_url.host, api.base_url.port)) as connection:
        connection.request("POST", "/api/answer", headers=JSON | {"Content-Length": "10"})
        response = connection.getresponse()
        assert response.status == 408 and "seconds" in json.load(response)["error"]


def test_too_many_open_requests(serve, held_model, wait_until, monkeypatch):
    api = serve(load=held_model)
    with ThreadPoolExecutor() as clients:
        held = clients.submit(api.post, "/api/answer", json=ASKED)
        wait_until(lambda: api.get("/api/health").json()["waiting"])
        monkeypatch.setattr(guards, "MOST_OPEN_REQUESTS", 1)
        refused = api.get("/api/hashtags")
        held_model.release()
    assert refused.status_code == 503 and "retry-after" in refused.headers
    assert held.result().status_code == 200


def test_what_another_site_could_post_is_refused(api):
    response = api.post("/api/answer", content=json.dumps(ASKED), headers={"Content-Type": "text/plain"})
    assert response.status_code == 415 and "application/json" in response.json()["error"]


@pytest.mark.parametrize("path", ["/", "/docs", "/static/main.js", "/api/health", "/nowhere"])
def test_content_security_policy(api, path):
    policy = api.get(path).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    is_strict = "require-trusted-types-for 'script'" in policy and "data:" not in policy
    assert is_strict == (path != "/docs")
