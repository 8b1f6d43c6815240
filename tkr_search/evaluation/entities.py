"""Scores of a tagger, from 0 to 100. An entity is right if its offsets and its label are."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple


class EntityScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def entity_scores(
    predicted: Sequence[Collection[Hashable]], true: Sequence[Collection[Hashable]]
) -> EntityScores:
    """Over all entities of all texts, as CoNLL's scorer counts them."""
    right = sum(len(set(said) & set(wanted)) for said, wanted in zip(predicted, true, strict=True))
    said, wanted = sum(map(len, predicted)), sum(map(len, true))
    return EntityScores(
        100 * right / (said or 1), 100 * right / (wanted or 1), 200 * right / (said + wanted or 1)
    )
