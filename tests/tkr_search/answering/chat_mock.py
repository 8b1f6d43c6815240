"""A chat server that does as a test says, to inject faults and set replies."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tkr_search.answering.chat_exam import exam_questions

EXAM = {asked.question: record for asked, record in exam_questions()}


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def question(self):
        return json.loads(found[1]) if (found := re.search(r"^Question: (.*)", self.prompt, re.M)) else None

    @property
    def posts(self):
        return [json.loads(each) for each in re.findall(r'^\[\d+\].*?: (".*")$', self.prompt, re.M)]


def completion(text, finish_reason="stop", model="served", prompt_tokens=100, **more):
    choice = {"message": {"role": "assistant", "content": text, **more}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 7}
    return 200, {}, {"model": model, "choices": [choice], "usage": usage, "system_fingerprint": "fp_ollama"}


def failure(status, message="no", **headers):
    return status, headers, {"error": {"message": message}}


def citing(request, *answers, search=""):
    """A reply that quotes the first post to hold each answer, or the first of all."""
    numbers = [next((at for at, post in enumerate(request.posts) if each in post), 0) for each in answers]
    evidence = [{"post": at + 1, "quote": request.posts[at]} for at in numbers]
    return json.dumps({"evidence": evidence, "answer": answers, "search": search})


def passing_the_exam(respond, **instead):
    """Answers the exam rightly but for `instead`, and leaves other requests to `respond`."""

    def reply(request):
        if request.question not in EXAM:
            return respond(request)
        return completion(citing(request, *instead.get(request.question, EXAM[request.question]["answer"])))

    return reply


class Server(ThreadingHTTPServer):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def questions(self):
        """Those asked of it, without the exam's."""
        return [each.question for each in self.requests if each.question not in EXAM]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request := Request(self.path, dict(self.headers), body))
        status, headers, reply = self.server.respond(request)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(respond):
    with Server(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.requests = respond, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
