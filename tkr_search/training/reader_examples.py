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
from tkr_search.knowledge.topics import Knowledge, KnowledgeFinder
from tkr_search.progress import progress_bar
from tkr_search.reader.protocol import Query
from tkr_search.training.reader_recipes import ReaderExample, ReaderRecipe


def _decoys(store: Store, question: Question, count: int) -> list[str]:
    """A post that holds half an answer may well answer the question, and is no decoy."""
    own = analyze(clean(question.tweet or ""))
    answers = [normalize(answer).split() for answer in question.answers]

    def may_answer(text: str) -> bool:
        held = normalize(text)
        return any(2 * sum(word in held for word in answer) >= len(answer) for answer in answers)

    found = (
        each.post.text for each in retrieve(store, question.question, Selection(), count + 4, widen=False)
    )
    return [text for text in found if not may_answer(text) and not is_copy(own, analyze(clean(text)))][:count]


def gather_examples(
    questions: Sequence[Question],
    store: Store | None,
    recipe: ReaderRecipe,
    extractor: Path | None = None,
    device: str = "auto",
) -> list[ReaderExample]:
    k, decoys = recipe.settings.concepts_read, recipe.decoys
    finder = KnowledgeFinder(store, extractor, device) if store else None
    examples = []
    with progress_bar("Looking up knowledge", len(questions)) as advance:
        for chunk in batched(questions, 256):
            posts = [[q.tweet or "", *(_decoys(store, q, decoys) if store and decoys else ())] for q in chunk]
            texts = [text for some in posts for text in some]
            known = dict(
                zip(texts, finder.find(texts, k) if finder else [Knowledge()] * len(texts), strict=True)
            )
            for question, some in zip(chunk, posts, strict=True):
                own, *others = (Query(question.question, text, known[text].concepts) for text in some)
                examples.append(ReaderExample(own, question.answers, others))
            advance(len(chunk), None)
    return examples
