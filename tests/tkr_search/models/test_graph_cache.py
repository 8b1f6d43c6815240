import os
import shutil
import time

import pytest
import torch
from transformers import AutoModelForQuestionAnswering

from tkr_search.models import exporting, graph_cache
from tkr_search.models.runtime import Runtime
from tkr_search.reader.loading import load_reader
from tkr_search.reader.protocol import Query


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TKR_CACHE", str(tmp_path / "cache"))
    return graph_cache.cache_folder()


def read(encoder):
    return load_reader(encoder, Runtime("cpu", int8=True)).read([Query("Who?", "Ilsa opened the bridge")])


def test_a_warm_cache_converts_nothing_and_answers_the_same(cache, tiny_encoder, monkeypatch):
    cold = read(tiny_encoder)
    monkeypatch.delattr(exporting, "export")
    assert read(tiny_encoder) == cold and len(list(cache.iterdir())) == 1


def test_other_weights_under_the_same_name_size_and_time_are_converted_anew(cache, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "model")
    before = read(folder)
    model = AutoModelForQuestionAnswering.from_pretrained(folder)
    torch.nn.init.normal_(model.qa_outputs.weight)
    model.save_pretrained(folder)
    shutil.copystat(f"{tiny_encoder}/model.safetensors", folder / "model.safetensors")
    assert read(folder) != before


@pytest.mark.parametrize("name", ["graph.onnx", "weights.bin", "tokenizer.json"])
def test_a_damaged_graph_is_replaced(cache, tiny_encoder, name):
    expected = read(tiny_encoder)
    [file] = cache.glob(f"*/{name}")
    whole = file.read_bytes()
    file.unlink()
    file.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    assert read(tiny_encoder) == expected and file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_only_costs_time(cache, tiny_encoder, monkeypatch, caplog):
    expected = read(tiny_encoder)
    monkeypatch.setenv("TKR_CACHE", str(next(cache.glob("*/graph.onnx"))))
    assert read(tiny_encoder) == expected and "set TKR_CACHE" in caplog.text


def test_losing_the_race_to_another_process(cache, tiny_encoder, monkeypatch):
    expected = read(tiny_encoder)
    monkeypatch.setattr(graph_cache, "cached", lambda blueprint: None)
    assert read(tiny_encoder) == expected and len(list(cache.iterdir())) == 1


def test_what_a_kill_left_and_the_oldest_graphs_go(cache, tiny_encoder, monkeypatch):
    for name, hours in {"unfinished-old": 2, "unfinished-new": 0, "recent": 1, "stale": 9}.items():
        (cache / name).mkdir(parents=True)
        (cache / name / "weights.bin").write_bytes(bytes(100))
        os.utime(cache / name, (time.time() - 3600 * hours,) * 2)
    monkeypatch.setattr(graph_cache, "_MOST_BYTES", 150)
    read(tiny_encoder)
    assert {each.name for each in cache.iterdir() if len(each.name) < 20} == {"unfinished-new", "recent"}
