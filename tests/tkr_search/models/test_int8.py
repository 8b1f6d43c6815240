"""Networks as graphs in 8 bits, beside the same networks on torch."""

from dataclasses import replace

import numpy
import pytest
import torch
import transformers

from tkr_search.models.graph import GraphModel
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.protocol import Blueprint
from tkr_search.models.runtime import Runtime
from tkr_search.reader.inputs import InputBuilder
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import PAPER, ReaderSettings

TEXTS = ["the bridge is open", "Ilsa opened the shelter at Larkfield School today", "who?"]
CONCEPTS = [("river tarrow", 0.4), ("bridge", 0.2), ("larkfield school shelter", 0.1)]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


def encoder_of(kind, tokenizer, **changes):
    """Weights large enough that every layer matters, and one huge channel, as trained encoders have."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), initializer_range=0.15, pad_token_id=0, **SIZES | changes
    )
    encoder = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    for name, weight in encoder.named_parameters():
        if name.endswith("bias"):
            weight.normal_(std=0.3)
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


def batch_of(tokenizer, text=TEXTS[0]):
    [encoding] = tokenizer.encode([(text, text)], 64)
    return tokenizer.collate([encoding.ids], [encoding.type_ids])


def both_ways(name, network, sample):
    blueprint = Blueprint("test", name, lambda: network, sample)
    return [Runtime("cpu", int8).load(blueprint) for int8 in (False, True)]


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
@torch.no_grad()
def test_it_follows_the_float_encoder_at_any_length(tiny_encoder, kind):
    exact, quick = both_ways(tiny_encoder, States(encoder_of(kind, load_tokenizer(tiny_encoder))), batch_of)
    assert isinstance(quick, GraphModel)
    for text in TEXTS:
        [expected], [found] = (model(batch_of(model.tokenizer, text)) for model in (exact, quick))
        assert numpy.linalg.norm(found - expected) < 0.04 * numpy.linalg.norm(expected)


@pytest.mark.parametrize(
    "settings",
    [
        PAPER,
        replace(PAPER, lstm=False, word_aggregation=False),
        ReaderSettings(knowledge="none"),
        ReaderSettings(residual=False, fusion_width=8),
        ReaderSettings(residual=False, fusion_width=8, concept_answers=True),
    ],
)
@torch.no_grad()
def test_every_shape_of_reader_is_exported_for_any_number_of_concepts(tiny_encoder, settings):
    def batch(tokenizer, text=TEXTS[0], concepts=CONCEPTS[:2]):
        inputs = InputBuilder(tokenizer, settings)
        return inputs.collate(inputs.build([Query("what is it?", text, concepts)])[1])

    torch.manual_seed(0)
    models = both_ways(tiny_encoder, ReaderNetwork(tiny_encoder, settings), batch)
    for text, concepts in zip(TEXTS, [[], CONCEPTS, CONCEPTS[1:2]], strict=True):
        expected, found = (model(batch(model.tokenizer, text, concepts)) for model in models)
        for one, other in zip(expected, found, strict=True):
            numpy.testing.assert_allclose(other, one, atol=2e-3, rtol=1e-6)


@pytest.mark.parametrize(("kind", "changes"), [("albert", {}), ("bert", {"hidden_act": "relu"})])
def test_an_encoder_of_another_design_stays_on_torch(tiny_encoder, kind, changes):
    network = States(encoder_of(kind, load_tokenizer(tiny_encoder), **changes))
    assert isinstance(both_ways(tiny_encoder, network, batch_of)[1], TorchModel)
