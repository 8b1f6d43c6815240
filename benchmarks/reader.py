"""What fine-tuning, wording and topic knowledge each add, on the validation split of a training file.

python -m benchmarks.reader TRAIN_FILE STORE [READER_FOLDER]
"""

import random
import sys
from functools import partial
from statistics import fmean
from typing import Any

from benchmarks.baselines.stock_reader import stock_answers
from benchmarks.reports import report_bleu, report_gain
from scripts.question_files import load_questions
from tkr_search import Corpus
from tkr_search.knowledge.handles import name_behind_handle
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.loading import load_reader
from tkr_search.reader.overlap import f1, normalize
from tkr_search.reader.passage import make_passage
from tkr_search.reader.protocol import Query, Reading
from tkr_search.reader.wording import say


def as_written(post: str, reading: Reading) -> str:
    return say(post, make_passage(post, True).tags, reading.start or 0, reading.end or 0, "#@")[0]


def main(path: str, location: str, folder: str | None = None) -> None:
    questions, store = load_questions(path, only_validation=True), Corpus(location).store
    posts = [question.tweet or "" for question in questions]
    reader = load_reader(folder or "default", Runtime(int8=True))
    knowledge = KnowledgeFinder(store, SearchModels(Runtime(int8=True))).find(posts, reader.k)
    real = [known.concepts for known in knowledge]
    others = iter(random.Random(0).sample([each for each in real if each], sum(map(bool, real))))

    def read(concepts: list[Any]) -> list[Any]:
        queries = [
            Query(q.question, post, own) for q, post, own in zip(questions, posts, concepts, strict=True)
        ]
        return reader.read(queries, partial(name_behind_handle, store))

    readings, plain = read(real), read([()] * len(real))
    shuffled = read([next(others) if each else () for each in real])
    ours = report_bleu("the reader", [each.answer for each in readings], questions)
    without = report_bleu("with no concepts", [each.answer for each in plain], questions)
    misled = report_bleu("with other posts' concepts", [each.answer for each in shuffled], questions)
    whole_tags = [as_written(post, each) for post, each in zip(posts, plain, strict=True)]
    written = report_bleu("with no concepts, answers as written", whole_tags, questions)
    stock = report_bleu(
        "stock",
        stock_answers([(q.question, post) for q, post in zip(questions, posts, strict=True)]),
        questions,
    )
    report_gain("in all, over stock", ours, stock)
    report_gain("fine-tuning", written, stock)
    report_gain("wording", without, written)
    large = [
        at
        for at, known in enumerate(knowledge)
        if any(t.source == "hashtag" and t.posts >= 10 for t in known.topics)
    ]
    for name, rival in (("none", without), ("shuffled", misled)):
        report_gain(f"knowledge over {name}", ours, rival)
        report_gain(
            "  where a hashtag has ten posts or more", [ours[at] for at in large], [rival[at] for at in large]
        )

    lacking = [
        set(normalize(q.answers[0]).split()) - set(normalize(make_passage(post, True).text).split())
        for q, post in zip(questions, posts, strict=True)
    ]
    supplied = sum(
        bool(words & set(" ".join(c for c, _ in own).split()))
        for words, own in zip(lacking, real, strict=True)
    )
    print(f"{sum(map(bool, real))} have knowledge; for {supplied} it adds a missing answer word")
    print(f"it changes {sum(a.answer != b.answer for a, b in zip(readings, plain, strict=True))} answers")
    ranked = sorted(
        (each.score, f1(each.answer, q.answers)) for each, q in zip(readings, questions, strict=True)
    )
    for fifth in range(5):
        part = ranked[fifth * len(ranked) // 5 : (fifth + 1) * len(ranked) // 5]
        print(f"fifth {fifth + 1}: score {fmean(s for s, _ in part):.2f}, F1 {fmean(f for _, f in part):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
