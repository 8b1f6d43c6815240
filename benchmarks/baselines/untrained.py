"""Two spans that need no model, chosen as in TweetQA's own paper (Xiong et al. 2019)."""

from collections.abc import Sequence

from tkr_search.answering.questions import Question
from tkr_search.evaluation.metrics import bleu_1
from tkr_search.reader.passage import make_passage
from tkr_search.reader.span_labels import overlapping_spans


def _span_most_like(texts: Sequence[str], post: str) -> str:
    passage = make_passage(post, False)
    spans = (
        passage.text[start:end] for start, end, _ in overlapping_spans(passage.text, passage.words, texts)
    )
    return max(spans, key=lambda span: bleu_1(span, texts), default="")


def extractive_upper_bound(asked: Question) -> str:
    return _span_most_like(asked.answers, asked.tweet or "")


def query_matching(asked: Question) -> str:
    return _span_most_like([asked.question], asked.tweet or "")
