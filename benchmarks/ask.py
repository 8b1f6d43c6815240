"""Questions put to the whole store without their tweets, beside BM25 and a stock reader.

python -m benchmarks.ask QUESTIONS STORE      (the store must hold the questions' tweets)
"""

import sys
from collections.abc import Sequence
from statistics import fmean

from benchmarks.reporting import load_questions, print_gain, scored
from benchmarks.stock_reader import stock_answers
from indexing.stores.protocol import Selection
from indexing.text.cleaning import clean
from indexing.text.terms import word_terms
from tkr_search import Answerer, Corpus
from tkr_search.answering.questions import Question
from tkr_search.answering.retrieval import retrieve


def print_recall(name: str, found: Sequence[Sequence[str]], questions: Sequence[Question]) -> None:
    pairs = [
        (clean(asked.tweet or ""), list(map(clean, posts)))
        for asked, posts in zip(questions, found, strict=True)
    ]
    recalls = (f"at {depth}: {fmean(own in posts[:depth] for own, posts in pairs):.1%}" for depth in (1, 10))
    print(f"{name:50} recall {', '.join(recalls)}", flush=True)


def main(path: str, location: str) -> None:
    questions, corpus = load_questions(path), Corpus(location)
    searches = (
        corpus.store.search(Selection(), 10, any_of=sorted(set(word_terms(q.question)))) for q in questions
    )
    plain = [[post.text for post, _ in hits] for hits in searches]
    print_recall("BM25", plain, questions)
    retrieved = (retrieve(corpus.store, asked.question, Selection(), 10) for asked in questions)
    print_recall("tkr-search", [[each.post.text for each in found] for found in retrieved], questions)
    firsts = [
        (asked.question, posts[0] if posts else "") for asked, posts in zip(questions, plain, strict=True)
    ]
    stock = scored("BM25's best post, stock reader", stock_answers(firsts), questions)
    answers = Answerer(corpus).answer_all(asked._replace(tweet=None) for asked in questions)
    print_gain("gain", scored("tkr-search", [each.answer for each in answers], questions), stock)


if __name__ == "__main__":
    main(*sys.argv[1:])
