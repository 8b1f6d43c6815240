"""Questions put to the whole store without their tweets, beside BM25 and a stock reader.

python -m benchmarks.ask QUESTIONS STORE [EVERY_NTH]     (the store must hold the questions' tweets)
"""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from benchmarks.baselines.bm25 import bm25_posts
from benchmarks.baselines.stock_reader import stock_answers
from benchmarks.reports import report_bleu, report_gain
from scripts.question_files import load_questions
from tkr_search import Answerer, Corpus
from tkr_search.answering.questions import Question
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.indexing.text.terms import word_terms


def print_recall(name: str, found: Sequence[Sequence[str]], questions: Sequence[Question]) -> None:
    pairs = [
        (clean(asked.tweet or ""), list(map(clean, posts)))
        for asked, posts in zip(questions, found, strict=True)
    ]
    recalls = (f"at {depth}: {fmean(own in posts[:depth] for own, posts in pairs):.1%}" for depth in (1, 10))
    print(f"{name:50} recall {', '.join(recalls)}", flush=True)


def main(path: str, location: str, every_nth: str = "1") -> None:
    questions, corpus = load_questions(path)[:: int(every_nth)], Corpus(location)
    stop_terms = set(word_terms(" ".join(spacy_stop_words("en"))))

    def bm25(asked: Question) -> list[str]:
        terms = set(word_terms(asked.question))
        return [
            text for _, text in bm25_posts(location, sorted(terms - stop_terms or terms), 10, copies=False)
        ]

    with ThreadPoolExecutor(2) as threads:
        plain = list(threads.map(bm25, questions))
    print_recall("BM25 without stop words", plain, questions)
    firsts = [
        (asked.question, posts[0] if posts else "") for asked, posts in zip(questions, plain, strict=True)
    ]
    stock = report_bleu("its best post, stock reader", stock_answers(firsts), questions)
    answerer, to_the_store = Answerer(corpus), [asked._replace(tweet=None) for asked in questions]
    gathered = answerer.examiner.gather(to_the_store, {})
    print_recall("tkr-search", [[each.post.text for each in own.sources] for own in gathered], questions)
    answers = [each.answer for each in answerer.answer_all(to_the_store)]
    report_gain("gain", report_bleu("tkr-search", answers, questions), stock)


if __name__ == "__main__":
    main(*sys.argv[1:])
