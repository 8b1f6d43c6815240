"""The network against direct computations of the paper's equations."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForQuestionAnswering

from tkr_search.models import spans
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.networks import span_loss
from tkr_search.models.on_torch import TorchModel, as_tensors
from tkr_search.models.runtime import Runtime
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import PAPER, ReaderSettings

CONCEPTS = [("river tarrow", 0.4), ("bridge", 0.2), ("larkfield school shelter", 0.1)]
QUERY = Query("what is open?", "the bridge is open", CONCEPTS)
QUERIES = [
    QUERY,
    Query("who?", "Ilsa opened the shelter at Larkfield School #OsselbyFlood"),
    Query("where was it?", "Osselby, " * 9, CONCEPTS[1:]),
]
VARIANTS = [
    PAPER,
    replace(ReaderSettings(), residual=False, fusion_width=8),
    *(
        replace(PAPER, **{name: False})
        for name in ("score_scaling", "self_attention", "word_aggregation", "lstm")
    ),
    replace(PAPER, knowledge="concat"),
    ReaderSettings(residual=False, fusion_width=8, concept_answers=True),
]


def reader_of(encoder, settings):
    torch.manual_seed(0)
    return ExtractiveReader(TorchModel(ReaderNetwork(encoder, settings), encoder, Runtime()), settings)


def run(reader, queries):
    batch = reader.inputs.collate(reader.inputs.build(queries)[1])
    batch = as_tensors(batch, reader.model.network.pointer.weight.device)
    return batch, reader.model.network(batch)


def attend(attention, queries, values):
    rows = []
    for query in queries:
        products = [
            (attention.query.weight @ query).relu().dot((attention.key.weight @ v).relu()) for v in values
        ]
        weights = torch.stack(products).exp()
        rows.append(
            sum(weight * value for weight, value in zip(weights / weights.sum(), values, strict=True))
        )
    return rows


def test_equations_3_to_12(tiny_encoder):
    reader = reader_of(tiny_encoder, PAPER)
    network, fusion, tokenizer = (
        reader.model.network.cpu(),
        reader.model.network.fusion,
        load_tokenizer(tiny_encoder),
    )
    batch, (pointed, _) = run(reader, [QUERY])

    passage = ["[CLS]", "the", "bridge", "is", "open", "[SEP]", "what", "is", "open", "?", "[SEP]"]
    assert tokenizer.convert_ids_to_tokens(batch["input_ids"][0]) == passage  # Eq. 3
    p0 = network.encoder(batch["input_ids"], token_type_ids=batch["token_type_ids"])[0][0]  # Eq. 4
    words = ["[CLS]", "river", "tarrow", "bridge", "larkfield", "school", "shelter"]  # Eq. 5
    o = network.encoder(torch.tensor([tokenizer.convert_tokens_to_ids(words)]))[0][0]  # Eq. 6
    c0 = [(o[1] + o[2]) / 2, o[3], (o[4] + o[5] + o[6]) / 3]  # Eq. 7
    c1 = attend(fusion.self_attention, c0, c0)  # Eq. 8
    c2 = [score * concept for score, concept in zip([1, 0.5, 0.25], c1, strict=True)]  # Eq. 9
    torch.testing.assert_close(
        fusion.encode_concepts(o[None], batch["concept_membership"], batch["concept_scores"])[0],
        torch.stack(c2),
    )
    p1 = torch.stack(attend(fusion.fusion_attention, p0, c2))  # Eq. 10
    p2 = fusion.mix(torch.cat([p0, p1], dim=1))[0]  # Eq. 11
    exponentials = (p2 @ network.pointer.weight.T)[:5].exp()  # Eq. 12, over [CLS] and the tweet
    torch.testing.assert_close(pointed[0, :5].exp(), exponentials / exponentials.sum(dim=0))


def test_the_untrained_residual_fusion_leaves_the_backbones_answer(tiny_encoder):
    batch, (pointed, _) = run(reader_of(tiny_encoder, ReaderSettings()), [QUERY])
    batch = {name: value.cpu() for name, value in batch.items()}
    stock = AutoModelForQuestionAnswering.from_pretrained(tiny_encoder)
    logits = stock(batch["input_ids"], token_type_ids=batch["token_type_ids"]).start_logits[0]
    allowed = batch["allowed"][0, :, 0]
    torch.testing.assert_close(pointed.cpu()[0, allowed, 0], logits[allowed].log_softmax(dim=0))


@pytest.mark.parametrize("settings", VARIANTS)
def test_padding_and_batch_order_change_no_answer(tiny_encoder, settings):
    reader = reader_of(tiny_encoder, settings)
    alone = [reader.read([query])[0] for query in QUERIES]
    for together in (reader.read(QUERIES), reader.read(QUERIES[::-1])[::-1]):
        assert [each[2:4] for each in together] == [each[2:4] for each in alone]
        assert [each.score for each in together] == pytest.approx([each.score for each in alone], abs=1e-5)


@pytest.mark.parametrize("settings", VARIANTS)
def test_concepts_change_the_output(tiny_encoder, settings):
    reader = reader_of(tiny_encoder, settings)
    one, other = (
        run(reader, [QUERY._replace(concepts=some)])[1][0][0, :5] for some in (CONCEPTS, [("comet", 1.0)])
    )
    assert not torch.allclose(one, other)


@pytest.mark.parametrize("settings", [ReaderSettings(), PAPER])
def test_gradients_reach_every_weight_of_the_fusion(tiny_encoder, settings):
    reader = reader_of(tiny_encoder, settings)
    fusion = reader.model.network.train().fusion
    optimizer = torch.optim.SGD(fusion.parameters(), lr=1.0)
    for _ in range(2):  # the first step opens the residual
        optimizer.zero_grad()
        batch, (pointed, _) = run(reader, [QUERY])
        (-pointed[0, batch["allowed"][0, :, 0].nonzero()[2]].sum()).backward()
        optimizer.step()
    assert [name for name, weight in fusion.named_parameters() if not weight.grad.any()] == []


def test_the_loss_and_the_best_spans_agree_with_a_direct_computation():
    starts, ends = [0.1, 0.5, 0.3, 0.1], [0.2, 0.1, 0.3, 0.4]
    pointed = torch.tensor([list(zip(starts, ends, strict=True))]).log()
    targets = {"target_starts": [[1, 2, 0]], "target_ends": [[2, 3, 0]], "target_weights": [[1, 0.5, 0]]}
    loss = span_loss(pointed, {name: torch.tensor(value) for name, value in targets.items()})
    assert loss.neg().exp().item() == pytest.approx(0.5 * 0.3 + 0.5 * 0.3 * 0.4)

    window = spans.Window([0] * 4, [0] * 4, {1: 10, 2: 20, 3: 30}, {1: 19, 2: 29, 3: 39})
    [(found, holds_one)] = spans.best_spans(pointed.numpy(), [window], longest=2, count=2)
    total = sum(starts[i] * ends[j] for i in (1, 2, 3) for j in (i, i + 1) if j < 4)
    assert found == [(10, 29, pytest.approx(0.15 / total)), (20, 39, pytest.approx(0.12 / total))]
    assert holds_one == pytest.approx(total / (total + 0.1 * 0.2))
