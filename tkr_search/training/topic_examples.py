"""Examples from questions about a whole topic, each put to its posts with and without its answer."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tkr_search.answering.questions import answer_texts
from tkr_search.corpus import Corpus
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Record, as_text, pick, read_records
from tkr_search.indexing.text.cleaning import without_links
from tkr_search.indexing.text.statements import is_figure, plain_words
from tkr_search.reader.passage import make_passage
from tkr_search.reader.protocol import Query
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.retrieval.words import ByWords, make_search
from tkr_search.selection import select
from tkr_search.training.reader_recipes import ReaderExample

_POSTS_OF_A_TOPIC, _POSTS_TRIED, _LIKELY_POSTS = 1000, 100, 8
# Posts with the question's words, and any posts of the topic.
_WITH_ANSWER, _WITHOUT_ANSWER = (2, 1), (2, 1)
_WITH_CONCEPTS = 0.55  # supporting posts are read without


class TopicQuestion(NamedTuple):
    """The topic is a hashtag or a query. Without `answers`, its posts do not say."""

    hashtag: str | None
    query: str | None
    question: str
    answers: list[str]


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
    @cache
    def topic(hashtag: str | None, query: str | None) -> tuple[list[str], list[tuple[str, float]]]:
        posts = corpus.search(query, _POSTS_OF_A_TOPIC, hashtag=hashtag, copies=False)
        concepts = corpus.concepts(hashtag, k, query=query, related=0).concepts if posts and k else []
        return [post.text for post in posts], [(each.concept, each.score) for each in concepts]

    for asked in questions:
        dice, (posts, concepts) = random.Random(repr(asked)), topic(asked.hashtag, asked.query)
        search = make_search(corpus.store, asked.question, select(hashtag=asked.hashtag, query=asked.query))
        likely = [hit.post.text for hit in ByWords(corpus.store).retrieve(search, _LIKELY_POSTS).hits]
        pools = [dice.sample(pool, min(len(pool), _POSTS_TRIED)) for pool in (likely, posts)]
        for in_post, counts in ((True, _WITH_ANSWER), (False, _WITHOUT_ANSWER)):
            chosen: list[str] = []
            for pool, most in zip(pools, (counts[0], sum(counts)), strict=True):
                for post in map(without_links, pool):
                    if len(chosen) < most and post not in chosen and _holds_answer(asked, post) is in_post:
                        chosen.append(post)
            for post in chosen:
                known = concepts if dice.random() < _WITH_CONCEPTS else []
                yield ReaderExample(Query(asked.question, post, known), asked.answers, in_post=in_post)
