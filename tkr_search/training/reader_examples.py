"""From a file's questions and a store to what the reader learns from."""

from collections.abc import Sequence
from pathlib import Path

from indexing.batches import batched
from indexing.stores.protocol import Selection, Store
from indexing.text.analysis import analyze
from indexing.text.cleaning import clean
from tkr_search.answering.questions import Question
from tkr_search.answering.retrieval import retrieve
from tkr_search.evaluation.metrics import normalize
from tkr_search.knowledge.related import is_copy
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.progress import progress_bar
from tkr_search.reader.protocol import Query
from tkr_search.training.reader_recipes import ReaderExample, ReaderRecipe
from tkr_search.training.schedule import split_by_text

_POSTS_TRIED = 5


def _decoy(store: Store, question: Question) -> str | None:
    """A post that holds half an answer may well answer the question, and is no decoy."""
    own = analyze(clean(question.tweet or ""))
    answers = [normalize(answer).split() for answer in question.answers]

    def may_answer(text: str) -> bool:
        held = normalize(text)
        holds_half = any(2 * sum(word in held for word in answer) >= len(answer) for answer in answers)
        return holds_half or is_copy(own, analyze(clean(text)))

    found = retrieve(store, question.question, Selection(), _POSTS_TRIED, widen=False)
    return next((each.post.text for each in found if not may_answer(each.post.text)), None)


def gather_examples(
    questions: Sequence[Question],
    store: Store | None,
    recipe: ReaderRecipe,
    extractor: Path | None = None,
    device: str = "auto",
) -> list[ReaderExample]:
    if not store:
        return [ReaderExample(Query(each.question, each.tweet or ""), each.answers) for each in questions]
    _, misled = split_by_text(questions, lambda each: each.question, recipe.decoy_share)
    finder = KnowledgeFinder(store, extractor, device)
    decoys: dict[Question, str | None] = {}
    concepts: dict[str, Sequence[tuple[str, float]]] = {}
    with progress_bar("Finding decoys", len(misled)) as advance:
        for question in misled:
            decoys[question] = _decoy(store, question)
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
