"""What `ReaderNetwork.infer` does after the encoder, in NumPy, so that the 8-bit reader needs no torch.

Arrays are of one text, and weights have their names in the network. A test holds the two equal.
"""

import numpy
from numpy import ndarray

from tkr_search.models.inputs import Batch
from tkr_search.models.int8 import WORD_VECTORS, Int8Model
from tkr_search.models.spans import IMPOSSIBLE, log_softmax, point
from tkr_search.reader.settings import ReaderSettings


def _softmax(logits: ndarray, axis: int = -1) -> ndarray:
    return numpy.exp(log_softmax(logits, axis))


def _resize(model: Int8Model, name: str, values: ndarray) -> ndarray:
    """Applies a linear layer that the network has only where two widths differ."""
    return model.linear(name, values) if f"{name}.weight" in model.weights else values


def _affinity(model: Int8Model, name: str, queries: ndarray, concepts: ndarray) -> ndarray:
    keys = model.linear(f"{name}.key", concepts).clip(min=0)
    return model.linear(f"{name}.query", queries).clip(min=0) @ keys.T


def _attention(affinity: ndarray, present: ndarray) -> ndarray:
    return _softmax(numpy.where(present, affinity, IMPOSSIBLE)) * present


def _concept_vectors(settings: ReaderSettings, model: Int8Model, states: ndarray, text: Batch) -> ndarray:
    """Gives a vector for each concept, Eq. 5-9."""
    if settings.concept_answers:
        words = states
    elif settings.contextual_concepts:
        [words] = model.encode([{"input_ids": text["concept_ids"]}])
    else:
        words = model.weights[WORD_VECTORS][text["concept_ids"]]
    sizes = text["concept_membership"].sum(axis=1, keepdims=True)
    concepts = text["concept_membership"] @ words / sizes.clip(min=1)
    if (narrow := "fusion.narrow_concepts") + ".0.weight" in model.weights:
        concepts = model.linear(f"{narrow}.0", concepts)
        concepts -= concepts.mean(axis=1, keepdims=True)
        concepts /= numpy.sqrt(concepts.var(axis=1, keepdims=True) + 1e-5)
        concepts = concepts * model.weights[f"{narrow}.1.weight"] + model.weights[f"{narrow}.1.bias"]
    if settings.self_attention:
        affinity = _affinity(model, "fusion.self_attention", concepts, concepts)
        mixed = _attention(affinity, sizes[:, 0] > 0) @ concepts
        concepts = concepts + mixed if settings.concept_answers else mixed
    return concepts * text["concept_scores"][:, None] if settings.score_scaling else concepts


def _lstm(model: Int8Model, tokens: ndarray) -> ndarray:
    """Applies the bidirectional LSTM of Eq. 11, with both directions in one loop."""
    from_tokens, from_state, bias, other_bias = (
        numpy.stack([model.weights[f"fusion.mix.{name}_l0{way}"] for way in ("", "_reverse")])
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    steps = numpy.stack([tokens, tokens[::-1]]) @ from_tokens.swapaxes(1, 2) + (bias + other_bias)[:, None]
    states = numpy.empty((len(tokens), 2, from_state.shape[2]), numpy.float32)
    state = cell = numpy.zeros_like(states[0])
    for at in range(len(tokens)):
        gates = (steps[:, at] + (from_state @ state[..., None])[..., 0]).reshape(2, 4, -1)
        sigmoid = 0.5 + 0.5 * numpy.tanh(0.5 * gates)  # in torch's order: input, forget, cell, output
        cell = sigmoid[:, 1] * cell + sigmoid[:, 0] * numpy.tanh(gates[:, 2])
        state = states[at] = sigmoid[:, 3] * numpy.tanh(cell)
    return numpy.hstack([states[:, 0], states[::-1, 1]])


def reader_head(settings: ReaderSettings, model: Int8Model, states: ndarray, text: Batch) -> list[ndarray]:
    """Gives the pointer's log-probabilities and, with a fusion, each concept's share of the attention."""
    if settings.knowledge != "fusion":
        return [point(model.linear("pointer", states), text)]
    members = text["concept_membership"] > 0
    present = members.sum(axis=1) > 0
    concepts = _concept_vectors(settings, model, states, text)
    narrow = _resize(model, "fusion.narrow_passage", states)
    affinity = _affinity(model, "fusion.fusion_attention", narrow, concepts)
    if settings.concept_answers:
        logits = numpy.where(members[..., None], model.linear("pointer", states), IMPOSSIBLE)
        affinity += logits.max(axis=1).mean(axis=1)
    attention = _attention(affinity, present)
    both = numpy.hstack([narrow, attention @ concepts])  # Eq. 10
    mixed = _lstm(model, both) if settings.lstm else numpy.tanh(model.linear("fusion.mix", both))
    fused = _resize(model, "fusion.widen", mixed)
    pointed = point(model.linear("pointer", states + fused if settings.residual else fused), text)  # Eq. 12
    if not settings.concept_answers:
        return [pointed, _softmax(pointed[1:, 0]) @ attention[1:]]
    question = text["question_mask"]
    mean = question @ numpy.log(attention.clip(min=1e-12)) / max(question.sum(), 1)
    return [pointed, _softmax(numpy.where(present, mean, IMPOSSIBLE))]
