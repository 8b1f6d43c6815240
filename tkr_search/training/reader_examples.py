"""From a file's questions and a store to what the reader learns from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tkr_search.answering.questions import Question
from tkr_search.corpus import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.indexing.text.cleaning import without_links
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.progress import progress_bar
from tkr_search.reader.overlap import normalize
from tkr_search.reader.protocol import Query
from tkr_search.retrieval.copies import WithoutCopies, as_hit, is_same_post
from tkr_search.retrieval.words import ByWords, make_search
from tkr_search.training.reader_recipes import ReaderExample, ReaderRecipe
from tkr_search.training.schedule import split_by_text

_POSTS_TRIED = 5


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
