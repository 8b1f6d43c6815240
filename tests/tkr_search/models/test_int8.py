"""Networks in 8 bits, beside the same networks on torch."""

import multiprocessing
from dataclasses import replace
from functools import partial

import numpy
import pytest
import torch
import transformers

from tkr_search.models.hub import load_tokenizer
from tkr_search.models.int8 import Int8Model
from tkr_search.models.loading import Blueprint, load_model
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.head import reader_head
from tkr_search.reader.inputs import InputBuilder
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import PAPER, ReaderSettings

TEXTS = ["the bridge is open", "Ilsa opened the shelter at Larkfield School today", "who?"]
CONCEPTS = [("river tarrow", 0.4), ("bridge", 0.2), ("larkfield school shelter", 0.1)]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


def make_encoder(kind, tokenizer, **changes):
    """Weights large enough that every layer matters, and one huge channel, as trained encoders have."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), initializer_range=0.15, **SIZES | changes
    )
    encoder = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    for name, weight in encoder.named_parameters():
        if name.endswith("bias"):
            weight.normal_(std=0.3)
        elif name.startswith("encoder.") and weight.ndim == 2:
            # As in trained rows, few weights are near the largest. Else x86 without VNNI would clip sums.
            weight[:, 0] = 0.8
    encoder.embeddings.LayerNorm.bias[3] = 15
    return encoder


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TKR_CACHE", str(tmp_path))


class States(torch.nn.Module):
    def __init__(self, encoder):
        super().__init__()
        self.encoder = encoder

    def infer(self, batch):
        return (self.encoder(**batch)[0],)


def load_both_ways(name, network, head=lambda model, states, text: [states], **options):
    blueprint = Blueprint("test", name, lambda: network, head, **options)
    return [load_model(blueprint, Runtime("cpu", int8)) for int8 in (False, True)]


def states(model, texts):
    def collate(some):
        return model.tokenizer.collate([each.ids for each in some], [each.type_ids for each in some])

    encodings = model.tokenizer.encode([(text, text) for text in texts], 512)
    return model.run(encodings, collate, lambda outputs, _: list(outputs[0]))


@pytest.fixture
def models(request, tiny_encoder):
    kind, changes = getattr(request, "param", ("bert", {}))
    return load_both_ways(tiny_encoder, States(make_encoder(kind, load_tokenizer(tiny_encoder), **changes)))


@pytest.mark.parametrize(
    "models", [("bert", {}), ("roberta", {"max_position_embeddings": 42}), ("xlm-roberta", {})], indirect=True
)
def test_it_follows_the_float_encoder_at_any_length(models):
    assert isinstance(models[1], Int8Model)
    for text in [*TEXTS, "the bridge " * 300]:
        [expected], [found] = (states(model, [text]) for model in models)
        assert numpy.linalg.norm(found - expected) < 0.04 * numpy.linalg.norm(expected)


@pytest.mark.parametrize(
    "models",
    [("albert", {}), ("bert", {"hidden_act": "relu"}), ("roberta", {"pad_token_id": 0})],
    indirect=True,
)
def test_an_encoder_of_another_design_stays_on_torch(models):
    assert isinstance(models[1], TorchModel)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_run_it(models):
    states(models[1], TEXTS)
    child = multiprocessing.get_context("fork").Process(target=states, args=(models[1], TEXTS), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_loading_it_leaves_torch_its_threads(request):
    before = torch.get_num_threads()
    request.getfixturevalue("models")
    assert torch.get_num_threads() == before


@pytest.mark.parametrize(
    "settings",
    [
        PAPER,
        replace(PAPER, lstm=False, word_aggregation=False, self_attention=False, score_scaling=False),
        ReaderSettings(knowledge="none"),
        ReaderSettings(fusion_width=8),
        ReaderSettings(fusion_width=None, residual=False),
        ReaderSettings(fusion_width=8, concept_answers=True),
    ],
)
@torch.no_grad()
def test_the_numpy_head_equals_the_network_for_every_shape_of_reader(tiny_encoder, monkeypatch, settings):
    torch.manual_seed(0)
    network = ReaderNetwork(tiny_encoder, settings)
    for name, weight in network.named_parameters():
        if not name.startswith("encoder."):
            weight.normal_(std=0.2)
    head = partial(reader_head, settings)
    exact, quick = load_both_ways(tiny_encoder, network, head, needs_word_vectors=settings.needs_word_vectors)

    def encode_on_torch(texts):
        [text] = texts
        given = {
            name: torch.tensor(text[name])[None] for name in ("input_ids", "token_type_ids") if name in text
        }
        return network.encoder(**given)[0].detach().numpy()

    monkeypatch.setattr(quick, "encode", encode_on_torch)
    builder = InputBuilder(exact.tokenizer, settings)
    for text, concepts in zip(TEXTS, [[], CONCEPTS, CONCEPTS[1:2]], strict=True):
        _, inputs = builder.build([Query("what is it?", text, concepts)])
        [expected], [found] = (
            model.run(inputs, builder.collate, lambda out, _: [out]) for model in (exact, quick)
        )
        for one, other in zip(expected, found, strict=True):
            numpy.testing.assert_allclose(other, one, atol=1e-4, rtol=1e-6)


def test_the_stock_models_follow_torch_and_ignore_the_batch(monkeypatch):
    monkeypatch.undo()  # the suite's cache may have them already
    texts = [*TEXTS, *(f"the bridge {'is still ' * count}closed" for count in range(20))]

    def results(models, some):
        stances = models.entailment.stances([(text, "The bridge is open.") for text in some])
        return models.embedder.embed(some), models.cross_encoder.logits("Is it open?", some), stances

    exact, quick = (SearchModels(Runtime("cpu", int8)) for int8 in (False, True))
    together = results(quick, texts)
    for found, expected, tolerance in zip(together, results(exact, texts), (0.03, 0.5, 0.15), strict=True):
        numpy.testing.assert_allclose(found, expected, atol=tolerance)
    for at, text in enumerate(texts):
        for [alone], batched in zip(results(quick, [text]), together, strict=True):
            numpy.testing.assert_array_equal(alone, batched[at])
