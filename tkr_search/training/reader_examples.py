"""What the reader learns from: a file's questions with their knowledge, and variants of them."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tkr_search.answering.questions import Question, answer_texts
from tkr_search.corpus import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Record, as_text, pick, read_records
from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.indexing.text.cleanup import without_links
from tkr_search.indexing.text.signature import find_signature, without_signature
from tkr_search.indexing.text.spellings import readable
from tkr_search.indexing.text.statements import is_figure, plain_words
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.progress import progress_bar
from tkr_search.reader.overlap import f1, normalize
from tkr_search.reader.passage import make_passage
from tkr_search.reader.protocol import Query
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.retrieval.copies import WithoutCopies, as_hit, is_same_post
from tkr_search.retrieval.words import ByWords, make_search
from tkr_search.training.recipes import ReaderRecipe, split_by_text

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
_POSTS_OF_A_TOPIC, _TOPIC_POSTS_TRIED, _LIKELY_POSTS = 1000, 100, 8
# Posts with the question's words, and any posts of the topic.
_WITH_ANSWER, _WITHOUT_ANSWER = (2, 1), (2, 1)
_WITH_CONCEPTS = 0.55  # supporting posts are read without
_POSTS_TRIED = 5


class ReaderExample(NamedTuple):
    """A question about a post, with its accepted answers.

    The `decoy` puts the same question to a post that a search finds, but that does not answer it. Unless
    `in_post`, the post lacks the `answers`, though one may be among its concepts.
    """

    query: Query
    answers: Sequence[str]
    decoy: Query | None = None
    in_post: bool = True


class TopicQuestion(NamedTuple):
    """A question about all the posts of a hashtag or a query. Without `answers`, they do not say."""

    hashtag: str | None
    query: str | None
    question: str
    answers: list[str]


def _decoy(store: Store, question: Question) -> str | None:
    """A post that a search for the question finds, but that does not answer it. One with half of the answer's
    words might, and is passed over."""
    own = as_hit(question.tweet or "")
    answers = [normalize(answer).split() for answer in question.answers]

    def may_answer(hit: Hit) -> bool:
        held = normalize(hit.post.text)
        holds_half = any(2 * sum(word in held for word in answer) >= len(answer) for answer in answers)
        return holds_half or is_same_post(own, hit)

    found = WithoutCopies(ByWords(store)).retrieve(
        make_search(store, question.question, Selection()), _POSTS_TRIED
    )
    return next((without_links(hit.post.text) for hit in found.hits if not may_answer(hit)), None)


def gather_examples(
    questions: Sequence[Question],
    corpus: Corpus | None,
    recipe: ReaderRecipe,
    extractor: Path | None = None,
    runtime: Runtime = DEFAULT_RUNTIME,
) -> list[ReaderExample]:
    """An example for each question, with its tweet's concepts and, for some, a decoy."""
    if not corpus:
        return [ReaderExample(Query(each.question, each.tweet or ""), each.answers) for each in questions]
    _, misled = split_by_text(questions, lambda each: each.question, recipe.decoy_share)
    finder = KnowledgeFinder(corpus.store, SearchModels(replace(runtime, int8=True)), extractor)
    decoys: dict[Question, str | None] = {}
    concepts: dict[str, Sequence[tuple[str, float]]] = {}
    with progress_bar("Finding decoys", len(misled)) as advance:
        for question in misled:
            decoys[question] = _decoy(corpus.store, question)
            advance(1, None)
    posts = list(dict.fromkeys(filter(None, [*(each.tweet for each in questions), *decoys.values()])))
    with progress_bar("Looking up knowledge", len(posts)) as advance:
        for some in batched(posts, 256):
            found = finder.find(some, recipe.settings.concepts_read)
            concepts.update(zip(some, (knowledge.concepts for knowledge in found), strict=True))
            advance(len(some), None)

    def query(question: Question, post: str) -> Query:
        return Query(question.question, post, concepts[post])

    return [
        ReaderExample(
            query(each, each.tweet), each.answers, query(each, decoy) if (decoy := decoys.get(each)) else None
        )
        for each in questions
        if each.tweet
    ]


def _without_cues(example: ReaderExample, dice: random.Random) -> ReaderExample:
    """The example without links and, mostly, without its author line.

    Few posts outside TweetQA have such a line, so the reader would take it for the sign of an answer.
    """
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
    """Yields each example and, for `share` of the short answers, a copy whose post lacks the answer."""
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


def read_topic_questions(path: Path) -> list[TopicQuestion]:
    questions = []
    for record in read_records(path, header_names=("hashtag", "query", "question", "answer", "answers")):
        fields = record.fields if isinstance(record, Record) else {}
        hashtag, query, question = (as_text(pick(fields, name)) for name in ("hashtag", "query", "question"))
        if not question or not (hashtag or query):
            raise TkrError(f"{path}, line {record.line}: give a `question`, and a `hashtag` or a `query`.")
        questions.append(
            TopicQuestion(hashtag, query, question, answer_texts(pick(fields, "answer", "answers")))
        )
    return questions


def _holds_answer(asked: TopicQuestion, post: str) -> bool | None:
    """Whether the post has an accepted answer. None if it has a part of one, or another figure that may be as
    good."""
    passage = make_passage(post, True)
    if found := overlapping_spans(passage.text, passage.words, asked.answers):
        return found[0][2] == 1 or None
    has_figure = [any(map(is_figure, plain_words(text))) for text in (post, " ".join(asked.answers))]
    return None if all(has_figure) else False


def topic_examples(questions: Sequence[TopicQuestion], corpus: Corpus, k: int) -> Iterator[ReaderExample]:
    """Each question put to up to three posts of its topic that hold an answer, and three that do not."""

    @cache
    def topic(hashtag: str | None, query: str | None) -> tuple[list[str], list[tuple[str, float]]]:
        posts = corpus.search(query, _POSTS_OF_A_TOPIC, hashtag=hashtag, copies=False)
        concepts = corpus.concepts(hashtag, k, query=query, related=0).concepts if posts and k else []
        return [post.text for post in posts], [(each.concept, each.score) for each in concepts]

    for asked in questions:
        dice, (posts, concepts) = random.Random(repr(asked)), topic(asked.hashtag, asked.query)
        within = corpus.select(hashtag=asked.hashtag, query=asked.query)
        search = make_search(corpus.store, asked.question, within)
        likely = [hit.post.text for hit in ByWords(corpus.store).retrieve(search, _LIKELY_POSTS).hits]
        pools = [dice.sample(pool, min(len(pool), _TOPIC_POSTS_TRIED)) for pool in (likely, posts)]
        for in_post, counts in ((True, _WITH_ANSWER), (False, _WITHOUT_ANSWER)):
            chosen: list[str] = []
            for pool, most in zip(pools, (counts[0], sum(counts)), strict=True):
                for post in map(without_links, pool):
                    if len(chosen) < most and post not in chosen and _holds_answer(asked, post) is in_post:
                        chosen.append(post)
            for post in chosen:
                known = concepts if dice.random() < _WITH_CONCEPTS else []
                yield ReaderExample(Query(asked.question, post, known), asked.answers, in_post=in_post)
