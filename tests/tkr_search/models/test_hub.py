import json
import os
import shutil

from tkr_search.answering import SECOND_READER
from tkr_search.models import hub
from tkr_search.models.saved import SHIPPED
from tkr_search.models.search_models import CROSS_ENCODER, EMBEDDER, ENTAILMENT
from tkr_search.training import classifier, extractor, recipes


def test_every_default_model_is_pinned():
    defaults = [
        classifier.RECIPE,
        extractor.RECIPE,
        *recipes.PRETRAINING_PRESETS.values(),
        *recipes.READER_PRESETS.values(),
    ]
    shipped = {json.loads(path.read_text())["encoder"] for path in SHIPPED.glob("*/tkr.json")}
    assert {
        CROSS_ENCODER,
        ENTAILMENT,
        EMBEDDER,
        SECOND_READER,
        *shipped,
        *(each.encoder for each in defaults),
    } == set(hub.PINNED)


def test_a_pinned_model_loads_at_its_commit_wherever_main_has_moved(tmp_path):
    folder = tmp_path / f"models--{EMBEDDER.replace('/', '--')}"
    for commit, layers in ((hub.PINNED[EMBEDDER], 6), ("f" * 40, 7)):
        (folder / "snapshots" / commit).mkdir(parents=True)
        config = {"model_type": "bert", "num_hidden_layers": layers}
        (folder / "snapshots" / commit / "config.json").write_text(json.dumps(config))
    (folder / "refs").mkdir()
    (folder / "refs" / "main").write_text("f" * 40)
    config = hub.from_hub(hub.transformers.AutoConfig, EMBEDDER, cache_dir=tmp_path)
    assert config.num_hidden_layers == 6


def test_a_folder_without_its_tokenizer_is_refused_and_nothing_is_cached(
    tkr, tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setenv("TKR_CACHE", str(tmp_path / "cache"))
    shutil.copytree(tiny_encoder, tmp_path / "model", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    assert "has no tokenizer" in tkr("ask", "Who?", "--tweet", "Ada", "--reader", "model").error
    assert not (tmp_path / "cache").exists()


def test_an_answer_leaves_nothing_in_the_home_folder_but_the_cache(spawn_tkr, tiny_encoder, tmp_path):
    (home := tmp_path / "home").mkdir()
    inherited = ("TKR_", "XDG_", "HF_HUB_DISABLE_TELEMETRY", "CI")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    process = spawn_tkr(
        "ask", "Who?", "--tweet", "Ada", "--reader", tiny_encoder, env=environment | {"HOME": str(home)}
    )
    assert process.wait() == 0
    left = sorted(str(path.relative_to(home)) for path in home.glob("*/*"))
    assert left == [".cache/huggingface", ".cache/tkr-search"]  # the router downloads the embedder
