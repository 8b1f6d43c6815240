"""What is said of a group: its counts, its concepts and its typical posts."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy

from tkr_search.concepts.aliases import find_aliases, merge_aliases
from tkr_search.concepts.contrast import Contrast, distinctive
from tkr_search.concepts.sample import Text
from tkr_search.found import FoundPost
from tkr_search.indexing.stores.protocol import Counts, merge_spellings
from tkr_search.indexing.text.spellings import run_together

_CONCEPTS = 8
_COMMON = 0.5  # of the other groups' texts
_FEWEST_WORDS = 8
_SAME_MEANING = 0.8


@dataclass
class Tallied:
    """The running counts of one group's posts."""

    posts: int = 0
    texts: int = 0
    digest: str = ""  # of its texts
    spellings: Counter[str] = field(default_factory=Counter)
    periods: Counter[str] = field(default_factory=Counter)


def distinguishing_concepts(groups: Sequence[Tallied], untelling: Collection[str]) -> list[list[Contrast]]:
    """For each group, the concepts that set it apart from the others."""
    every = merge_spellings(sum((group.spellings for group in groups), Counter()).items())
    joins, texts = find_aliases(every), sum(group.texts for group in groups)
    everywhere = {each.key: each for each in merge_aliases(Counts(concepts=every), joins).concepts}
    found = []
    for group in groups:
        own = merge_aliases(Counts(concepts=merge_spellings(group.spellings.items())), joins).concepts
        own = [each._replace(concept=everywhere[each.key].concept) for each in own if each.texts > 1]
        own = [each for each in own if run_together(each.concept) not in untelling]
        own = list({each.concept: each for each in reversed(own)}.values())  # one of each language's
        rest = [each._replace(texts=everywhere[each.key].texts - each.texts) for each in own]
        others = Counts(texts=max(1, texts - group.texts), concepts=rest)
        telling = distinctive(Counts(texts=group.texts, concepts=own), others, 2 * _CONCEPTS)
        found.append([each for each in telling if each.other_count < _COMMON * others.texts][:_CONCEPTS])
    return found


def typical_posts(texts: Sequence[Text], vectors: numpy.ndarray, limit: int) -> list[FoundPost]:
    """The posts nearest the group's middle that are long enough to read by themselves, and differ."""
    nearness = vectors @ vectors.mean(axis=0)
    chosen: list[int] = []
    for at in sorted(range(len(texts)), key=lambda at: (_is_slight(texts[at]), -nearness[at])):
        if len(chosen) == limit:
            break
        if all(vectors[at] @ vectors[other] < _SAME_MEANING for other in chosen):
            chosen.append(at)
    return [FoundPost.from_post(texts[at].post, texts[at].analysis) for at in chosen]


def _is_slight(text: Text) -> bool:
    return sum(word[0] not in "#@" for word in text.wording.split()) < _FEWEST_WORDS
