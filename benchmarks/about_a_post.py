"""What topic knowledge adds on questions about a post, with 95% intervals from a paired bootstrap.

python -m benchmarks.about_a_post QUESTIONS STORE

QUESTIONS has `question`, `tweet`, `answers`, `topic`, and a `kind`: background, in_post or none.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from statistics import fmean
from typing import Any
from unittest.mock import patch

from scripts.question_files import is_right, load_records
from tkr_search import Answerer, Corpus
from tkr_search.answering.results import Answer
from tkr_search.answering.witnesses import WitnessReader
from tkr_search.evaluation.significance import paired_bootstrap
from tkr_search.knowledge.results import Knowledge
from tkr_search.knowledge.support import SupportFinder
from tkr_search.knowledge.topics import KnowledgeFinder

Record = dict[str, Any]


@contextmanager
def swapped_knowledge(records: Sequence[Record]) -> Iterator[None]:
    """Gives each tweet the concepts and supporting posts of one half the file away, on another topic."""
    rotated = [*records[len(records) // 2 :], *records]
    other = {
        own["tweet"]: next(each["tweet"] for each in rotated[at:] if each["topic"] != own["topic"])
        for at, own in enumerate(records)
    }
    concepts, posts = KnowledgeFinder.find, SupportFinder.find
    with ExitStack() as patches:
        for kind, find in (
            (
                KnowledgeFinder,
                lambda self, tweets, *rest: concepts(self, [other[each] for each in tweets], *rest),
            ),
            (SupportFinder, lambda self, question, tweet, *rest: posts(self, question, other[tweet], *rest)),
        ):
            patches.enter_context(patch.object(kind, "find", find))
        yield


def systems(answerer: Answerer, records: Sequence[Record]) -> dict[str, AbstractContextManager[Any]]:
    read_witnesses, read = WitnessReader.read, answerer.reader.read

    def only_tweets(self: WitnessReader, groups: Sequence[Any]) -> Any:
        return groups if any(each.hit for group in groups for each in group) else read_witnesses(self, groups)

    def without_concepts(queries: Sequence[Any], name_of: Any) -> Any:
        return read([query._replace(concepts=()) for query in queries], name_of)

    return {
        "real knowledge": nullcontext(),
        "none": patch.object(KnowledgeFinder, "find", lambda self, tweets, *_: [Knowledge()] * len(tweets)),
        "another topic's": swapped_knowledge(records),
        "concepts alone": patch.object(WitnessReader, "read", only_tweets),
        "supporting posts alone": patch.object(answerer.reader, "read", without_concepts),
    }


def _score(record: Record, answer: Answer) -> float:
    if not answer.sure:
        return 100.0 * (record["kind"] == "none")
    return 100.0 * is_right(answer.answer or "", record["answers"])


def main(path: str, location: str) -> None:
    records, answerer, real = load_records(path), Answerer(Corpus(location)), None
    for name, change in systems(answerer, records).items():
        with change:
            pairs = list(zip(records, answerer.answer_all(records), strict=True))
        scores = [_score(*pair) for pair in pairs]
        real = real or scores
        by_kind = defaultdict(list)
        for record, score in zip(records, scores, strict=True):
            by_kind[record["kind"]].append(score)
        kinds = "  ".join(f"{kind} {fmean(own):5.1f}" for kind, own in sorted(by_kind.items()))
        guesses = [is_right(a.answer or "", r["answers"]) for r, a in pairs if r["kind"] == "background"]
        gain = "real knowledge adds {:+.1f} ({:+.1f} to {:+.1f})".format(*paired_bootstrap(real, scores))
        print(f"{name:23} {kinds}  all {fmean(scores):5.1f}  {gain}  best guess {fmean(guesses):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
