"""Fits the logistic models that turn an answer's signs into its score, and writes weights/trust.json.

python -m scripts.fit_trust STORE TWEETQA_TRAIN ABOUT_A_POST TO_THE_CORPUS

The last two are files of labelled questions, with `topic`, `kind`, `question`, `answers` and, in the first,
`tweet`; those behind the shipped file are not published. Their topics must be new to the reader, so
reader_data/topic_questions.jsonl will not do. For each model it prints how it does on unseen topics.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.model_selection import GroupKFold

from scripts.question_files import is_right, load_questions, load_records
from tkr_search import Answerer, Corpus
from tkr_search.answering import about_post, of_corpus, trust
from tkr_search.answering.questions import question_from
from tkr_search.answering.witnesses import Witness

YES_OR_NO = Path(__file__).parent / "reader_data" / "yes_or_no.jsonl"
_TWEETQA_QUESTIONS = 300
_PENALTY, _FOLDS = 1.5, 10
_AGAINST = """idle in_the_post post_answerable names_the_topic attention_elsewhere points_outside superseded
    a_name_is_missing another_event out_of_period""".split()


class Case(NamedTuple):
    model: str
    signs: trust.Signs
    is_right: bool
    topic: str
    question: str


def _read(
    answerer: Answerer, records: Sequence[dict[str, Any]]
) -> Iterator[tuple[dict[str, Any], list[Witness]]]:
    questions = [question_from(record, at) for at, record in enumerate(records)]
    read = answerer._witness_reader.read(answerer._find_posts({}, questions))
    return ((record, group) for record, group in zip(records, read, strict=True) if group)


def post_cases(answerer: Answerer, records: Sequence[dict[str, Any]]) -> Iterator[Case]:
    for record, [tweet] in _read(answerer, records):
        place = (record["topic"], record["question"] + record["tweet"])
        if tweet.reading.answer and not tweet.intent.yes_or_no:
            yield Case("post", about_post.signs_of_post(tweet), record["kind"] == "in_post", *place)
        if record["kind"] != "in_post":
            [others] = answerer._witness_reader.read([answerer._of_post.supporting(tweet)])
            for candidate, signs in about_post.candidates_of_topic(tweet, others):
                yield Case("topic", signs, is_right(candidate.answer, record["answers"]), *place)


def corpus_cases(answerer: Answerer, records: Sequence[dict[str, Any]]) -> Iterator[Case]:
    for record, read in _read(answerer, records):
        accepted = [*record["answers"], *(form for item in record.get("items", ()) for form in item)]
        for candidate, signs in answerer._of_corpus.candidates(read):
            right = is_right(candidate.answer, accepted)
            yield Case(of_corpus.model_for(candidate), signs, right, record["topic"], record["question"])


def _logistic(rows: numpy.ndarray, labels: numpy.ndarray) -> numpy.ndarray:
    """The intercept and a weight for each column. No weight is negative: with so few questions, a sign that
    seems to mean its opposite is chance."""
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-9
    scaled = numpy.column_stack([numpy.ones(len(rows)), (rows - mean) / spread])

    def loss(weights: numpy.ndarray) -> float:
        evidence = scaled @ weights
        return (numpy.logaddexp(0, evidence) - labels * evidence).sum() + _PENALTY * weights[1:] @ weights[1:]

    bounds = [(None, None), *[(0, None)] * rows.shape[1]]
    intercept, *weights = minimize(loss, numpy.zeros(len(bounds)), bounds=bounds).x
    return numpy.array([intercept - (weights / spread) @ mean, *(weights / spread)])


def fit(name: str, cases: Sequence[Case]) -> dict[str, float]:
    """A model's intercept and weights. It first prints how it does on topics left out of the fit."""
    directions = {sign: -1 if sign in _AGAINST else 1 for sign in cases[0].signs}
    rows = numpy.array(
        [[way * float(case.signs[sign]) for sign, way in directions.items()] for case in cases]
    )
    labels, unseen = numpy.array([case.is_right for case in cases]), numpy.zeros(len(cases))
    topics = [case.topic for case in cases]
    for seen, held_out in GroupKFold(min(_FOLDS, len(set(topics)))).split(rows, groups=topics):
        weights = _logistic(rows[seen], labels[seen])
        unseen[held_out] = expit(weights[0] + rows[held_out] @ weights[1:])
    _report(name, cases, unseen)
    fitted = zip([("intercept", 1), *directions.items()], _logistic(rows, labels), strict=True)
    return {sign: round(float(way * weight), 4) + 0 for (sign, way), weight in fitted}


def _report(name: str, cases: Sequence[Case], scores: Sequence[float]) -> None:
    """Prints, in four bands of score, how often a question's best answer is right."""
    ranked = sorted(zip(scores, cases, strict=True), key=lambda pair: pair[0])
    best = numpy.array(list({case.question: (score, case.is_right) for score, case in ranked}.values()))
    bands = (best[numpy.digitize(best[:, 0], [0.25, 0.5, 0.75]) == band] for band in range(4))
    shown = (
        f"score {band[:, 0].mean():.2f}: {band[:, 1].mean():.0%} of {len(band)}"
        for band in bands
        if len(band)
    )
    print(f"{name:10} {'; '.join(shown)}")


def main(location: str, tweetqa: str, about_a_post: str, to_the_corpus: str) -> None:
    answerer = Answerer(Corpus(location))
    in_post = [
        {"topic": each.tweet, "kind": "in_post", "question": each.question, "tweet": each.tweet}
        for each in load_questions(tweetqa, only_validation=True)[:_TWEETQA_QUESTIONS]
    ]
    by_model = defaultdict(list)
    for case in [
        *post_cases(answerer, load_records(about_a_post) + in_post),
        *corpus_cases(answerer, load_records(to_the_corpus) + load_records(str(YES_OR_NO))),
    ]:
        by_model[case.model].append(case)
    models = {name: fit(name, cases) for name, cases in by_model.items()}
    trust.FILE.write_text(json.dumps({"format_version": 1, "models": models}, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
