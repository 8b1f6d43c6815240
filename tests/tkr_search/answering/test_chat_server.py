"""A real chat server, Ollama, with a real model that answers badly."""

import os
import shutil
import socket
import subprocess

import httpx
import pytest
from huggingface_hub import snapshot_download

from tkr_search.models.chat import ChatClient, ChatError, PromptRefused

MODEL, CONTEXT = "smollm2", 1024


def ollama(folder):
    if installed := shutil.which("ollama"):
        return installed
    if not shutil.which("micromamba"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ollama, or micromamba to install it")
    install = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "ollama=0.24=cpu*"]
    subprocess.run(install, check=True)
    return folder / "bin" / "ollama"


@pytest.fixture(scope="module")
def chat_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ollama")
    program = ollama(folder / "program")
    weights = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.safetensors"]
    )
    shutil.copytree(weights, folder / "weights")  # Ollama refuses the links of the hub's cache
    (folder / "Modelfile").write_text(f"FROM weights\nPARAMETER num_thread 1\nPARAMETER num_ctx {CONTEXT}\n")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host = f"127.0.0.1:{spare.getsockname()[1]}"
    settings = {"env": {"HOME": str(folder), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}, "cwd": folder}
    with (folder / "log").open("w") as log:
        server = subprocess.Popen([program, "serve"], stdout=log, stderr=log, **settings)
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False, timeout=300) as client:
            client.get(f"http://{host}/api/version").raise_for_status()
        subprocess.run([program, "create", MODEL], check=True, capture_output=True, **settings)
        yield f"http://{host}"
    finally:
        server.terminate()
        server.wait()
        shutil.rmtree(folder)


def test_a_weak_model_is_heard_and_changes_no_answer(chat_url, tkr, tmp_path, example_store, monkeypatch):
    monkeypatch.setattr("tkr_search.models.chat._LONGEST_REPLY", 100)  # it rambles
    (tmp_path / "q.jsonl").write_text('{"question": "Who is the mayor of Osselby?"}')
    command = ["answer", "q.jsonl", "--store", example_store, "--fast"]
    run = tkr(*command, "--chat-url", chat_url, "--chat-model", MODEL)
    given = run.json
    assert "built-in readers" in given.pop("note") and given == tkr(*command).json and given["sure"]
    assert chat_url.removeprefix("http://") in run.err
    assert "The chat model used" in run.err.splitlines()[-1] and " 0 read" not in run.err


def test_the_server_follows_the_schema(chat_url):
    reply = ChatClient(chat_url, MODEL).complete("Reply in JSON.", "Name a colour.", {"enum": ["mauve"]})
    assert (reply.text, reply.is_cut, reply.model) == ('"mauve"', False, MODEL)


def test_a_prompt_that_the_server_silently_cuts_is_noticed(chat_url):
    with pytest.raises(PromptRefused, match="cut the prompt"):
        ChatClient(chat_url, MODEL).complete("Reply in JSON.", "word " * 2 * CONTEXT, {"enum": ["a"]})


def test_a_model_that_the_server_lacks_is_named(chat_url):
    with pytest.raises(ChatError, match=r"'absent' not found.*--chat-model"):
        ChatClient(chat_url, "absent").complete("", "Well?", {})
