"""The server behind a TLS proxy, and before its models are there. Both stand-ins are on loopback."""

import os
import re
import signal
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from playwright.sync_api import expect


@contextmanager
def listening(respond, tls=None):
    """`respond(request)` gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            status, headers, body = respond(self)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_HEAD = do_POST = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        server.shutdown()


def serve_command(spawn_tkr, store, *options, **environment):
    process = spawn_tkr(
        "serve", "--port=0", "--device=cpu", "--store", store, *options, env=os.environ | environment
    )
    [url] = re.findall(r"http://127\.0\.0\.1:\d+", process.stderr.readline())
    return process, httpx.Client(base_url=url, timeout=120, trust_env=False)


def test_the_token_behind_a_tls_proxy(visit, guarded, tmp_path):
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(making.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")

    def forward(request):
        body = request.rfile.read(int(request.headers.get("content-length", 0)))
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        reply = guarded.request(
            request.command, request.path, content=body, headers=headers | {"Host": "localhost"}
        )
        return (
            reply.status_code,
            [each for each in reply.headers.items() if each[0] != "transfer-encoding"],
            reply.content,
        )

    with listening(forward, tls) as url:
        page = visit(httpx.Client(base_url=url), "/#/hashtag?tag=osselbyflood")
        page.get_by_label("Token", exact=True).fill("open-sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".more")).to_contain_text("10 of 25 posts")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        assert download.value.path().read_text().count("\n") == 1 + 25


def test_a_first_download_that_is_slow_or_fails(visit, spawn_tkr, example_store, tiny_encoder, tmp_path):
    asked, released = threading.Event(), threading.Event()

    def hub(request):
        asked.set()
        released.wait(120)
        return 404, [("Content-Length", "0")], b""

    with listening(hub) as url:
        empty_cache = {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        empty_cache |= {"TKR_CACHE": str(tmp_path / "tkr"), "NO_PROXY": "127.0.0.1"}
        # This reader is on disk, so what is awaited is one of the other models.
        process, api = serve_command(spawn_tkr, example_store, "--reader", tiny_encoder, **empty_cache)
        assert asked.wait(120)
        page = visit(api, "/#/ask?q=Who")
        expect(page.get_by_role("status")).to_contain_text("downloads its models")
        process.send_signal(signal.SIGINT)
        assert "ready" not in process.communicate(timeout=30)[1] and process.returncode == 0
        released.set()
        _, api = serve_command(spawn_tkr, example_store, **empty_cache)
        expect(visit(api, "/#/ask?q=Who").get_by_role("alert")).to_contain_text("Cannot load the model")
        expect(visit(api, "/#/hashtag?tag=osselbyflood").locator(".more")).to_contain_text("of 25 posts")
