"""What makes the first answer quick, through the real command."""

import json
import os
import pty
import subprocess

QUESTIONS = ["Who is the mayor of Osselby?", "Is the bridge closed?"]


def test_after_download_questions_need_no_hub_and_no_torch(tkr, spawn_tkr, example_store, tmp_path):
    assert "5 of 5" in tkr("download", "--device=cpu").err
    process = spawn_tkr(
        *("ask", "--json", "--min-score=0", "--device=cpu", "--store", example_store),
        before=["-X", "importtime"],
        stdin=subprocess.PIPE,
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")},
    )
    out, imports = process.communicate("\n\n".join(QUESTIONS), timeout=120)
    mayor, bridge = (json.loads(line)["answers"][0]["answer"] for line in out.splitlines())
    assert mayor == "Ilsa Brandwick" and bridge in ("yes", "no")
    assert " ctranslate2\n" in imports
    assert [name for name in ("torch.nn", "transformers", "accelerate") if f" {name}\n" in imports] == []


def test_the_prompt_outlives_a_bad_question(spawn_tkr, example_store):
    keyboard, terminal = pty.openpty()
    process = spawn_tkr("ask", "--device=cpu", "--store", example_store, stdin=terminal)
    os.write(keyboard, f"{'why ' * 600}\n{QUESTIONS[0]}\nexit\n".encode())
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0 and "Cannot answer" in err and "Ilsa Brandwick" in out


def test_a_pipe_gets_a_line_for_each_question_however_bad(spawn_tkr, example_store):
    process = spawn_tkr("ask", "--json", "--store", example_store, stdin=subprocess.PIPE, text=False)
    out, _ = process.communicate(b"why " * 600 + b"\nWho is the \xff mayor of Osselby?\n", timeout=120)
    bad, good = map(json.loads, out.splitlines())
    assert process.returncode == 1 and "Cannot answer" in bad["error"]
    assert good["answers"][0]["answer"] == "Ilsa Brandwick"
