import json
import shutil
import socket
import time

import pytest
import torch
from safetensors.torch import load_file

from tests.conftest import EXAMPLES
from tkr_search import Corpus
from tkr_search.reader.loading import load_reader
from tkr_search.reader.overlap import f1
from tkr_search.reader.protocol import Query
from tkr_search.training.extractor import from_hashtagged_post
from tkr_search.training.reader import fit_calibration
from tkr_search.training.reader_examples import (
    ReaderExample,
    TopicQuestion,
    read_topic_questions,
    topic_examples,
    with_hidden_answers,
)
from tkr_search.training.recipes import split_by_text

QUESTIONS = EXAMPLES / "questions.jsonl"
LEARN_BY_HEART = ("--max-steps", 60, "--learning-rate", 0.005, "--validation-share", 0)


@pytest.mark.parametrize(
    "how",
    [("--lora-rank", 4), ("--preset", "paper", "--wording"), ("--knowledge", "concat", "--lora-rank", 0)],
)
def test_a_trained_reader_is_saved_and_answers_as_it_learned(tkr, tiny_encoder, example_store, how):
    store = ("--store", example_store)
    report = tkr(
        "train",
        "reader",
        QUESTIONS,
        "-o",
        "r",
        "--encoder",
        tiny_encoder,
        *store,
        *LEARN_BY_HEART,
        *how,
        "--json",
    ).json
    assert report["steps"] == 60
    answers = tkr("answer", QUESTIONS, "--reader", "r", *store).lines
    gold = [json.loads(line)["answer"] for line in QUESTIONS.read_text().splitlines()]
    assert sum(f1(line["answer"], [wanted]) for line, wanted in zip(answers, gold, strict=True)) > 7


def test_the_options_reach_the_saved_reader_and_a_newer_format_is_refused(tkr, tiny_encoder, tmp_path):
    ablations = ["--no-score-scaling", "--no-self-attention", "--no-word-aggregation", "--no-lstm"]
    command = ["train", "reader", QUESTIONS, "-o", "r", "--encoder", tiny_encoder, "--max-steps", 1]
    assert tkr(*command, *ablations, "-k", 3, "--span-threshold", 0.9).status == 0
    manifest = json.loads((path := tmp_path / "r" / "tkr.json").read_text())
    assert (manifest["settings"]["k"], manifest["training"]["span_threshold"]) == (3, 0.9)
    assert not any(manifest["settings"][name[5:].replace("-", "_")] for name in ablations)
    assert "--overwrite" in tkr(*command).error
    assert "kind reader" in tkr("analyze", QUESTIONS, "--extractor", "r").error
    (tmp_path / "r" / "weights.safetensors").write_bytes(b"cut short")
    assert "damaged" in tkr("answer", QUESTIONS, "--reader", "r").error
    path.write_text(json.dumps(manifest | {"format_version": 99}))
    assert "upgrade" in tkr("answer", QUESTIONS, "--reader", "r").error


def test_a_killed_run_resumes_to_the_same_weights(tkr, spawn_tkr, tiny_encoder, tmp_path):
    command = ["train", "reader", QUESTIONS, "--encoder", tiny_encoder, "--max-steps", 120, "--batch-size", 2]
    command += ["--accumulation", 2, "--checkpoint-every", 7, "--device", "cpu"]
    process = spawn_tkr(*command, "-o", "killed")
    while not (tmp_path / "killed" / "checkpoint.pt").exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    process.kill()
    process.wait()
    shutil.copytree(tmp_path / "killed", tmp_path / "other")
    assert "other data or settings" in tkr(*command, "-o", "other", "--seed", 1).error
    assert "Resuming from step" in tkr(*command, "-o", "killed").err
    assert tkr(*command, "-o", "unbroken").status == 0
    resumed, unbroken = (
        load_file(tmp_path / name / "weights.safetensors") for name in ("killed", "unbroken")
    )
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)
    assert not (tmp_path / "killed" / "checkpoint.pt").exists()


def test_a_cpu_trains_and_answers_in_bf16_only_when_told_to(spawn_tkr, tiny_encoder, tmp_path, monkeypatch):
    def run(*arguments):
        process = spawn_tkr(*arguments, "--device", "cpu")
        output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, errors
        return output

    command = ("train", "reader", QUESTIONS, "--encoder", tiny_encoder, "--max-steps", 3)
    monkeypatch.delenv("ACCELERATE_MIXED_PRECISION", raising=False)
    run(*command, "-o", "plain")
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    run(*command, "-o", "mixed")
    plain, mixed = (load_file(tmp_path / name / "weights.safetensors") for name in ("plain", "mixed"))
    torch.testing.assert_close(mixed, plain, rtol=0, atol=0.01)
    assert not all(torch.equal(mixed[name], plain[name]) for name in plain)
    answers = run("answer", QUESTIONS, "--reader", "mixed").splitlines()
    assert len(answers) == 10 and all(json.loads(line)["answer"] for line in answers)


def test_two_processes_train_and_answer_with_no_question_lost_or_doubled(
    tkr, spawn_tkr, tiny_encoder, tmp_path
):
    def launch(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        launcher = [
            "-m",
            "accelerate.commands.launch",
            "--multi_gpu",
            "--num_processes",
            2,
            "--main_process_port",
            port,
        ]
        process = spawn_tkr(*arguments, "--device", "cpu", before=launcher)
        output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, errors
        return output

    options = ("--encoder", tiny_encoder, "--batch-size", 1, "--epochs", 2, "--validation-share", 0, "--json")
    options += ("--hidden-share", 0)
    assert json.loads(launch("train", "reader", QUESTIONS, "-o", "r", *options))["steps"] == 10
    lines = QUESTIONS.read_text().splitlines()
    (tmp_path / "q.jsonl").write_text("\n".join([*lines[:3], "{broken", *lines[3:]]))
    launch("answer", "q.jsonl", "--reader", "r", "-o", "a.jsonl")
    shared = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    alone = tkr("answer", "q.jsonl", "--reader", "r").lines
    assert len(alone) == 11
    assert [(each["qid"], each["answer"]) for each in shared] == [
        (each["qid"], each["answer"]) for each in alone
    ]


@pytest.mark.parametrize(
    ("name", "line"),
    [("p.tsv", "the {0} is {1} today\t{0}"), ("p.jsonl", '{{"text": "the #{0} is {1} today"}}')],
)
def test_the_extractor_learns_from_phrases_or_from_hashtagged_posts(tkr, tiny_encoder, tmp_path, name, line):
    pairs = [
        (thing, state) for thing in ("river", "bridge", "school") for state in ("closed", "open", "high")
    ]
    (tmp_path / name).write_text("\n".join(line.format(*pair) for pair in pairs))
    options = ("--encoder", tiny_encoder, "--lora-rank", 0, *LEARN_BY_HEART, "--json")
    assert tkr("train", "extractor", name, "-o", "e", *options).json["examples"] == 9
    (tmp_path / "new.txt").write_text("the bridge is open today")
    assert (
        tkr("analyze", "new.txt", "--infer", "--extractor", "e", "--json").json["inferred_hashtag"]
        == "bridge"
    )


def test_closing_hashtags_teach_only_where_the_post_has_their_words():
    assert from_hashtagged_post("The #RiverTarrow is over the bridge #bridge #news") == (
        "The River Tarrow is over the bridge",
        ("river tarrow", "bridge"),
    )
    assert from_hashtagged_post("What a day #news") is None


def test_a_tweets_questions_stay_on_one_side_of_the_split():
    training, validation = split_by_text(
        [(f"tweet {at % 200}", at) for at in range(600)], lambda item: item[0], 0.2
    )
    assert 60 < len(validation) < 180
    assert {text for text, _ in training}.isdisjoint(text for text, _ in validation)


def test_calibration_recovers_a_known_line():
    logits = torch.linspace(-4, 4, 50)
    line = fit_calibration(logits.sigmoid().tolist(), (0.5 * logits - 1).sigmoid().tolist())
    assert line == pytest.approx((0.5, -1), abs=0.01)


@pytest.mark.parametrize("rank", [0, 4])
def test_a_saved_reader_is_trained_further_from_its_own_weights(tkr, tiny_encoder, tmp_path, rank):
    command = ("train", "reader", QUESTIONS, "--max-steps", 3)
    tkr(
        *command,
        "-o",
        "first",
        "--encoder",
        tiny_encoder,
        "--lora-rank",
        rank,
        "--learning-rate",
        0.01,
        "-k",
        3,
    )
    further = (*command, "--start-from", "first", "--seed", 1)
    assert tkr(*further, "-o", "same", "--learning-rate", 0).status == tkr(*further, "-o", "more").status == 0
    first, same, more = (
        load_file(tmp_path / name / "weights.safetensors") for name in ("first", "same", "more")
    )
    torch.testing.assert_close(same, first, rtol=0, atol=0)
    assert not torch.equal(more["pointer.weight"], first["pointer.weight"])
    assert json.loads((tmp_path / "more" / "tkr.json").read_text())["settings"]["k"] == 3
    assert "--lstm" in tkr(*further, "-o", "other", "--no-lstm").error


def test_an_answer_is_also_learned_hidden_and_as_a_concept_and_author_lines_tell_nothing():
    background = [(f"concept {at}", 1 / at) for at in range(1, 9)]
    post = "#AdaQuill opened bridge {} http://t.co/a— Ilsa (@ilsa) March 3, 2025"
    examples = [
        ReaderExample(Query("Who opened it?", post.format(at), background), ["Ada Quill"]) for at in range(60)
    ]
    varied = list(with_hidden_answers(examples, 1.0))
    whole, hidden = varied[::2], varied[1::2]
    assert all(each.in_post and "#AdaQuill" in each.query.post for each in whole) and len(whole) == 60
    assert not any(each.in_post or "Quill" in each.query.post or "http" in each.query.post for each in hidden)
    signed = [["(@ilsa)" in each.query.post for each in side] for side in (whole, hidden)]
    assert signed[0] == signed[1] and 0 < sum(signed[0]) < 30
    assert 15 < sum("ada quill" in dict(each.query.concepts) for each in hidden) < 40


def test_topic_questions_are_put_to_posts_with_and_without_their_answer(example_store):
    asked = TopicQuestion("osselbyflood", None, "Which river is this?", ["Tarrow"])
    examples = list(topic_examples([asked, asked._replace(answers=[])], Corpus(example_store), 8))
    assert [each.in_post for each in examples] == [True] * 3 + [False] * 6
    assert all(("Tarrow" in each.query.post) == each.in_post for each in examples[:6])
    assert any("river tarrow" in dict(each.query.concepts) for each in examples)


def test_a_reader_learns_which_concept_answers(tkr, tiny_encoder, example_store, tmp_path):
    wanted = {"Which river is this?": "river tarrow", "Who is the mayor?": "ilsa brandwick"}
    rows = [
        {"hashtag": "OsselbyFlood", "question": question, "answer": each} for question, each in wanted.items()
    ]
    (tmp_path / "topics.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command = ("train", "reader", QUESTIONS, "-o", "r", "--encoder", tiny_encoder, "--store", example_store)
    options = (
        "--topics",
        "topics.jsonl",
        "--sample",
        0.3,
        "--lora-rank",
        0,
        *LEARN_BY_HEART,
        "--max-steps",
        200,
        "--json",
    )
    assert tkr(*command, *options).json["questions"] < 10
    learned = topic_examples(read_topic_questions(tmp_path / "topics.jsonl"), Corpus(example_store), 8)
    queries = [each.query for each in learned if each.query.concepts]
    chosen = {
        (query.question, max(zip(reading.attention, query.concepts, strict=True))[1][0])
        for query, reading in zip(queries, load_reader("r").read(queries), strict=True)
    }
    assert chosen == set(wanted.items())
    (tmp_path / "topics.jsonl").write_text('{"question": "Who?"}')
    assert "line 1: give a `question`, and a `hashtag`" in tkr(*command, *options, "--overwrite").error
