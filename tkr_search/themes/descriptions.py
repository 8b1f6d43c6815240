"""What is said of a group: its counts, its concepts, its name and its typical posts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy

from tkr_search.concepts.aliases import find_aliases, merge_aliases
from tkr_search.concepts.contrast import Contrast, distinctive
from tkr_search.concepts.sample import Text
from tkr_search.found import FoundPost
from tkr_search.indexing.stores.protocol import Counts, merge_spellings
from tkr_search.indexing.text.spellings import readable, run_together
from tkr_search.indexing.text.terms import word_terms
from tkr_search.themes.clusters import handles_in

_CONCEPTS = 8
_CONCEPTS_IN_A_NAME = 3
_COMMON = 0.5  # of the other themes' texts
_MOSTLY = 0.5
_OPENING = 6  # words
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


def _addressees(sample: Sequence[Text], contents: Sequence[str]) -> set[str]:
    """The handles that texts mostly speak to, and not of."""
    named, addressed = Counter[str](), Counter[str]()
    for text, content in zip(sample, contents, strict=True):
        handles, rest = handles_in(text.wording), run_together(content.lower())
        named.update(handles)
        addressed.update(handle for handle in handles if handle not in rest)
    return {handle for handle, texts in named.items() if addressed[handle] > _MOSTLY * texts}


def _one_message_concepts(sample: Sequence[Text]) -> set[str]:
    """The concepts that mostly stand in one message, which was posted again and again with other tags."""
    openings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in sample:
        opening = " ".join([word for word in text.wording.lower().split() if word[0] not in "#@"][:_OPENING])
        for spelling in text.analysis.concepts if opening else ():
            openings[run_together(readable(spelling))][opening] += 1
    return {words for words, own in openings.items() if max(own.values()) > max(1, _MOSTLY * own.total())}


def untelling_concepts(sample: Sequence[Text], contents: Sequence[str]) -> set[str]:
    """Concepts, run together, that say nothing of a theme."""
    return _addressees(sample, contents) | _one_message_concepts(sample)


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


def theme_name(concepts: Iterable[Contrast]) -> str:
    """Names a theme by its first few concepts that share no word.

    A phrase replaces a word of it, if it is nearly as telling.
    """
    chosen: list[tuple[Contrast, set[str]]] = []
    for concept in concepts:
        words = set(word_terms(concept.concept))
        same = [at for at, (_, other) in enumerate(chosen) if words & other]
        if any(
            run_together(concept.concept) in run_together(each.concept) and " " in concept.concept
            for each, _ in chosen
        ):
            continue
        if not same and len(chosen) < _CONCEPTS_IN_A_NAME:
            chosen.append((concept, words))
        elif len(same) == 1 and words > chosen[same[0]][1] and 2 * concept.score > chosen[same[0]][0].score:
            chosen[same[0]] = (concept, words)
    return ", ".join(concept.concept for concept, _ in chosen) or "mixed"


def theme_names(themes: Sequence[Sequence[Contrast]]) -> list[str]:
    """Names the themes, largest first. Past its first concept, a name prefers those not yet used."""
    names: list[str] = []
    for concepts in themes:
        taken = {part for name in names for part in name.split(", ")}
        names.append(
            theme_name([*concepts[:1], *sorted(concepts[1:], key=lambda each: each.concept in taken)])
        )
    return names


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
