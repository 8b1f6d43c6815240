"""Variants of a question, which teach where its answer is: in the post, in a concept, or nowhere."""

import random
import re
from collections.abc import Iterator, Sequence

from tkr_search.indexing.text.cleaning import without_links
from tkr_search.indexing.text.signature import find_signature, without_signature
from tkr_search.indexing.text.spelling import readable
from tkr_search.reader.overlap import f1, normalize
from tkr_search.reader.passage import make_passage
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.retrieval.copies import as_hit
from tkr_search.training.reader_recipes import ReaderExample

Concepts = Sequence[tuple[str, float]]
_LONGEST_HIDDEN = 3  # words
_STAND_INS = {
    r"\bwho": ["them", "him", "her", "you"],
    r"\bwhere\b": ["here", "town", "there"],
    r"\bwhen\b": [""],
    r"\bhow\b": ["some", "many", ""],
    "": ["it", "this", ""],
}
_KEEPING_AUTHOR_LINE, _GIVEN_AS_CONCEPT = 0.35, 0.45


def _without_cues(example: ReaderExample, dice: random.Random) -> ReaderExample:
    """The example without links, and mostly without its author line, which few posts have outside TweetQA and
    which would pass for the sign of an answer."""
    post = without_links(example.query.post)
    signature = find_signature(post)
    if (
        signature
        and not f1(post[signature.start :], example.answers)
        and dice.random() > _KEEPING_AUTHOR_LINE
    ):
        post = without_signature(post)
    return example._replace(query=example.query._replace(post=post))


def _post_without_answer(example: ReaderExample, dice: random.Random) -> str | None:
    """The post with a vague word in place of the answer. None if the answer does not stand whole in it, or if
    a word of it would be left."""
    post, passage = example.query.post, make_passage(example.query.post, True)
    found = overlapping_spans(passage.text, passage.words, example.answers)
    if not found or found[0][2] < 1:
        return None
    start, end = passage.in_post(*found[0][:2])
    for tag in passage.tags:
        if tag.start < end and start < tag.end:
            start, end = min(start, tag.start), max(end, tag.end)
    stand_ins = next(
        each for asks, each in _STAND_INS.items() if re.search(asks, example.query.question, re.I)
    )
    left = " ".join(f"{post[:start]}{dice.choice(stand_ins)}{post[end:]}".split())
    return None if f1(make_passage(left, True).text, example.answers) else left


def _with_answer_as_concept(example: ReaderExample, background: Concepts, dice: random.Random) -> Concepts:
    """The concepts with the answer in place of one. Two other concepts of the post come in too, so that
    standing in the post does not give the answer away."""
    own = [
        each
        for each in map(readable, as_hit(example.query.post).analysis.concepts)
        if not f1(each, example.answers)
    ]
    added = [normalize(example.answers[0]), *dice.sample(own, min(2, len(own)))][: len(background)]
    concepts = list(background)
    for concept, rank in zip(added, dice.sample(range(len(concepts)), len(added)), strict=True):
        concepts[rank] = (concept, concepts[rank][1])
    return concepts


def with_hidden_answers(examples: Sequence[ReaderExample], share: float) -> Iterator[ReaderExample]:
    """Each example and, for `share` of those with a short answer, the same with it taken out of the post."""
    backgrounds = [example.query.concepts for example in examples if example.query.concepts]
    for example in examples:
        dice = random.Random(example.query.question + example.query.post)
        example = _without_cues(example, dice)
        is_short = 0 < len(normalize(example.answers[0]).split()) <= _LONGEST_HIDDEN
        if is_short and backgrounds and dice.random() < _GIVEN_AS_CONCEPT:
            concepts = _with_answer_as_concept(
                example, example.query.concepts or dice.choice(backgrounds), dice
            )
            example = example._replace(query=example.query._replace(concepts=concepts))
        yield example
        if is_short and dice.random() < share and (post := _post_without_answer(example, dice)):
            yield ReaderExample(example.query._replace(post=post), example.answers, in_post=False)
