import json

from tkr_search.models import hub
from tkr_search.models.saved import SHIPPED
from tkr_search.models.search_models import CROSS_ENCODER, EMBEDDER, ENTAILMENT
from tkr_search.training import classifier, extractor, pretraining_recipes, reader_recipes


def test_every_default_model_is_pinned():
    recipes = [
        classifier.RECIPE,
        extractor.RECIPE,
        *pretraining_recipes.PRESETS.values(),
        *reader_recipes.PRESETS.values(),
    ]
    shipped = {json.loads(path.read_text())["encoder"] for path in SHIPPED.glob("*/tkr.json")}
    assert {
        CROSS_ENCODER,
        ENTAILMENT,
        EMBEDDER,
        *shipped,
        *(each.encoder for each in recipes),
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
