"""Fits the judge's logistic models, and writes weights/judge.json.

python -m scripts.fit_judge DATA STORE FOLDER

DATA and STORE are those of docs/data.md. It puts the questions of answer_data/, and some that the reader held
out of TweetQA, to both readers and then to the fast one alone. That takes about an hour on two cores.
FOLDER keeps the stores and what the readers found, so it can be resumed.
"""

import json
import pickle
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy
from scipy.optimize import minimize

from scripts.question_files import accepted_answers, is_right, load_questions, load_records
from tkr_search import Answerer, Corpus
from tkr_search.answerer import resolved
from tkr_search.answering import judge
from tkr_search.answering.findings import Findings
from tkr_search.answering.questions import question_from
from tkr_search.answering.signs import Signs, own_post_signs, standing_signs, stated_signs
from tkr_search.indexing.batches import batched

Labelled = tuple[dict[str, Any], Findings]
Example = tuple[str, Signs, bool]  # for the model of that name
OWN_DATA = Path(__file__).parent / "answer_data"
_TWEETQA_QUESTIONS, _QUESTIONS_AT_ONCE = 300, 16
_PLAINLY_SAYS = 0.98
_PENALTY = 3.0
_LEAST_SPREAD = 0.2  # or a sign that is nearly always 0 would get a huge weight
_AGAINST = """nothing_new names_the_topic attention_elsewhere together_silent name_missing name_missing_in_all
    stranger out_of_period below_best_post length figure_lacking own_post_says_else in_own_post rival
    later_rival later_claim larger_rival corrected from_own_post thread_says_else says_yes denied
    last_word_against reply_says_else is_addressee is_a_reply""".split()


def _logistic(examples: Sequence[tuple[Signs, bool]]) -> dict[str, float]:
    """An intercept and a weight for each sign. None may point the wrong way: with so few questions, a sign
    that seems to mean its opposite is chance."""
    directions = {name: -1 if name.removesuffix("_if_changing") in _AGAINST else 1 for name in examples[0][0]}
    rows = numpy.array(
        [[way * float(signs[name]) for name, way in directions.items()] for signs, _ in examples]
    )
    labels = numpy.array([label for _, label in examples], float)
    mean, spread = rows.mean(axis=0), rows.std(axis=0).clip(_LEAST_SPREAD)
    scaled = numpy.column_stack([numpy.ones(len(rows)), (rows - mean) / spread])
    penalties = numpy.array([1e-3, *[_PENALTY] * len(directions)])

    def loss(weights: numpy.ndarray) -> tuple[float, numpy.ndarray]:
        evidence = scaled @ weights
        errors = numpy.exp(-numpy.logaddexp(0, -evidence)) - labels
        value = (numpy.logaddexp(0, evidence) - labels * evidence).sum() + penalties @ weights**2
        return value, scaled.T @ errors + 2 * penalties * weights

    bounds = [(None, None), *[(0, None)] * len(directions)]
    intercept, *weights = minimize(loss, numpy.zeros(len(bounds)), bounds=bounds, jac=True).x
    weights = weights / spread
    fitted = zip([("intercept", 1), *directions.items()], [intercept - weights @ mean, *weights], strict=True)
    return {name: round(float(way * weight), 4) for (name, way), weight in fitted if weight}


def _fitted(examples: Iterator[Example]) -> dict[str, dict[str, float]]:
    by_model = defaultdict(list)
    for model, *example in examples:
        by_model[model].append(example)
    return {model: _logistic(own) for model, own in sorted(by_model.items())}


def _is_judged(found: Findings) -> bool:
    return not found.own_proposal or len(found.asked.sources) > 1


def _stated_examples(labelled: Sequence[Labelled]) -> Iterator[Example]:
    for record, found in labelled:
        if own := found.own_proposal:
            yield "own post", own_post_signs(own, found.asked.question), record["kind"] == "in_post"
        accepted = [*accepted_answers(record), *record.get("stale", ())]
        for each in found.candidates if _is_judged(found) else ():
            yield judge.model_names(found)[0], stated_signs(each, found), is_right(each.answer, accepted)


def _standing_examples(labelled: Sequence[Labelled], so_far: judge.Judge) -> Iterator[Example]:
    for record, found in labelled:
        stated = so_far.stated(found) if _is_judged(found) else {}
        for each in stated:
            right = is_right(each.answer, accepted_answers(record))
            yield judge.model_names(found)[1], standing_signs(each, stated, found), right


def fit(labelled: Sequence[Labelled]) -> judge.Judge:
    """First the models of whether an answer is stated, and on their results those of whether it stands."""
    stated = _fitted(_stated_examples(labelled))
    return judge.Judge(stated | _fitted(_standing_examples(labelled, judge.Judge(stated))))


class _Undecided(judge.Judge):
    """Has nearly everything read, so that what is learned does not depend on the judge that is replaced."""

    def post_settles(self, found: Findings) -> bool:
        own = found.own_proposal
        return bool(
            own and own.source and own.reading.answerable > _PLAINLY_SAYS and not own.source.post.reply_to
        )

    def deserves_second_reader(self, found: Findings) -> bool:
        return bool(found.asked.sources)


def examined(corpus: Corpus, records: Sequence[dict[str, Any]], fast: bool) -> list[Labelled]:
    answerer = Answerer(corpus, fast=fast)
    examiner = replace(answerer.examiner, judge=_Undecided({}))
    questions = (resolved(corpus, question_from(record, at)) for at, record in enumerate(records))
    parts = (examiner.read(examiner.gather(part, {})) for part in batched(questions, _QUESTIONS_AT_ONCE))
    return list(zip(records, (found for part in parts for found in part), strict=True))


def question_sets(data: Path, store: str, folder: Path) -> Iterator[tuple[str, Corpus, list[dict[str, Any]]]]:
    for posts, name in (
        (OWN_DATA / "invented_posts.jsonl", "invented_questions"),
        (OWN_DATA / "invented_threads.jsonl", "thread_questions"),
        (OWN_DATA / "story_posts.jsonl", "story_questions"),
        (data / "events" / "posts.jsonl.gz", "event_questions"),
        (data / "threads" / "threads.jsonl.gz", "reply_questions"),
    ):
        corpus = Corpus(folder / f"{name}.db", create=True)
        corpus.index(posts)
        yield name, corpus, load_records(str(OWN_DATA / f"{name}.jsonl"))
    held_out = load_questions(str(data / "tweetqa" / "train.json"), only_validation=True)[:_TWEETQA_QUESTIONS]
    rows = [{"question": each.question, "tweet": each.tweet, "answers": each.answers} for each in held_out]
    yield "tweetqa", Corpus(store), [each | {"kind": "in_post"} for each in rows]


def main(data: str, store: str, folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    labelled: list[Labelled] = []
    for name, corpus, records in question_sets(Path(data), store, Path(folder)):
        for fast in (False, True):
            if not (kept := Path(folder, f"{name}{'-fast' * fast}.pickle")).exists():
                kept.write_bytes(pickle.dumps(examined(corpus, records, fast)))
            labelled += pickle.loads(kept.read_bytes())
    judge.FILE.write_text(json.dumps(fit(labelled).models, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
