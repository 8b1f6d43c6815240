import shutil

import pytest
import torch
from transformers import AutoModelForQuestionAnswering

from tkr_search.models import conversion
from tkr_search.models.cache import CacheEntry, cache_folder
from tkr_search.models.runtime import Runtime
from tkr_search.reader.loading import load_reader
from tkr_search.reader.protocol import Query


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TKR_CACHE", str(tmp_path / "cache"))
    return cache_folder()


def read(encoder):
    return load_reader(encoder, Runtime("cpu", int8=True)).read([Query("Who?", "Ilsa opened the bridge")])


def test_a_warm_cache_converts_nothing_and_answers_the_same(cache, tiny_encoder, monkeypatch):
    cold = read(tiny_encoder)
    monkeypatch.delattr(conversion, "convert")
    assert read(tiny_encoder) == cold and len(list(cache.glob("*/"))) == 1


def test_other_weights_under_the_same_name_size_and_time_replace_the_old(cache, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "model")
    before = read(folder)
    model = AutoModelForQuestionAnswering.from_pretrained(folder)
    torch.nn.init.normal_(model.qa_outputs.weight)
    model.save_pretrained(folder)
    shutil.copystat(f"{tiny_encoder}/model.safetensors", folder / "model.safetensors")
    assert read(folder) != before and len(list(cache.glob("*/"))) == 1


@pytest.mark.parametrize("name", ["model.bin", "head.safetensors", "tokenizer.json", "stamp"])
def test_a_damaged_file_is_replaced(cache, tiny_encoder, name):
    expected = read(tiny_encoder)
    [file] = cache.glob(f"*/{name}")
    whole = file.read_bytes()
    file.unlink()
    file.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    assert read(tiny_encoder) == expected and file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_only_costs_time(cache, tiny_encoder, monkeypatch, caplog):
    expected = read(tiny_encoder)
    monkeypatch.setenv("TKR_CACHE", str(next(cache.glob("*/model.bin"))))
    assert read(tiny_encoder) == expected and "set TKR_CACHE" in caplog.text


def test_what_another_process_converted_meanwhile_is_used(cache, tiny_encoder):
    read(tiny_encoder)
    entry = CacheEntry("reader without ()", [tiny_encoder], lambda folder: folder)
    assert entry.save(lambda folder: pytest.fail("converted twice"))


def test_what_a_kill_left_is_replaced(cache, tiny_encoder):
    expected = read(tiny_encoder)
    [stamp] = cache.glob("*/stamp")
    stamp.rename(left := stamp.with_name("left"))
    assert read(tiny_encoder) == expected and stamp.exists() and not left.exists()
