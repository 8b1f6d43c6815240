import pytest
import torch
import transformers

from tkr_search.models.hub import load_tokenizer
from tkr_search.models.int8 import Int8Encoder, in_int8

TEXTS = ["the bridge is open", "Ilsa opened the shelter at Larkfield School today", "who?"]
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


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_it_follows_the_float_encoder_and_no_text_depends_on_its_batch(tiny_encoder, kind):
    tokenizer = load_tokenizer(tiny_encoder)
    encoder = encoder_of(kind, tokenizer)
    quick = in_int8(encoder, tokenizer)
    assert isinstance(quick, Int8Encoder)
    together = quick(**tokenizer(TEXTS, padding=True, return_tensors="pt"))[0]
    for text, row in zip(TEXTS, together, strict=True):
        alone = tokenizer(text, return_tensors="pt")
        expected, found = encoder(**alone)[0][0], quick(**alone)[0][0]
        assert (found - expected).norm() < 0.04 * expected.norm()
        assert torch.equal(found, row[: len(found)])


@pytest.mark.parametrize(("kind", "changes"), [("albert", {}), ("bert", {"hidden_act": "relu"})])
def test_an_encoder_of_another_design_is_left_as_it_is(tiny_encoder, kind, changes):
    tokenizer = load_tokenizer(tiny_encoder)
    encoder = encoder_of(kind, tokenizer, **changes)
    assert in_int8(encoder, tokenizer) is encoder
