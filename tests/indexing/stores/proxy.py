"""A loopback proxy before a test server, for injecting faults."""

import json
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Proxy:
    """`fault(path, body, forward)` returns a status and a JSON reply, or None to drop the connection."""

    def __init__(self, location, product="Elasticsearch"):
        target = urlsplit(location)
        self.fault = lambda path, body, forward: forward(body)
        self.authorizations = set()
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                def forward(body):
                    connection = HTTPConnection(target.hostname, target.port)
                    headers = {
                        name: value
                        for name, value in self.headers.items()
                        if name.lower() != "content-length"
                    }
                    connection.request(self.command, self.path, body, headers)
                    reply = connection.getresponse()
                    return reply.status, json.loads(reply.read())

                proxy.authorizations.add(self.headers.get("authorization"))
                sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                if outcome := proxy.fault(self.path.partition("?")[0], sent, forward):
                    content = json.dumps(outcome[1]).encode()
                    self.send_response(outcome[0])
                    self.send_header("content-type", "application/json")
                    self.send_header("content-length", str(len(content)))
                    if product:
                        self.send_header("x-elastic-product", product)
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_PUT = do_POST = do_DELETE = relay

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # clients hang up on purpose
        self.location = f"http://127.0.0.1:{self._server.server_port}{target.path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
