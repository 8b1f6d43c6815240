"""Fits the models that route a question, and writes weights/router.json.gz and weights/intent.json.gz.

python -m scripts.fit_router

It learns from the tables in answer_data/, and prints how it does on questions left out of the fit.
"""

import csv
import gzip
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import orjson
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from tkr_search.answering import intent, route
from tkr_search.answering.linear import wording_features
from tkr_search.indexing.text.cleanup import fold
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels

EXAMPLES = Path(__file__).parent / "answer_data"
_SCALE_OF_VECTOR = 3.0  # a unit vector would weigh no more than one word
_INVERSE_PENALTY = 3.0
_NEARLY_ALWAYS = 0.8
_LEFT_OUT = 5  # one question in so many
_MARKED = re.compile(r"\[(\w+):([^\]]+)\]")
Row = dict[str, str]


class Example(NamedTuple):
    """`text` gives the vector. The examples that come of one `question` are left out together."""

    question: int
    text: str
    features: list[str]
    label: str


def _rows(name: str) -> list[Row]:
    with (EXAMPLES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _with_copies(rows: Sequence[Row]) -> Iterator[tuple[int, str]]:
    """Each row's number with its question, and with a copy in which each part is another of its role."""
    others, chance = defaultdict(list), random.Random(0)
    for role, text in (part for row in rows for part in _MARKED.findall(row["question"])):
        others[role].append(text)
    for number, row in enumerate(rows):
        swapped = _MARKED.sub(lambda part: f"[{part[1]}:{chance.choice(others[part[1]])}]", row["question"])
        yield from ((number, each) for each in dict.fromkeys([row["question"], swapped]))


def _of_questions(rows: Sequence[Row], column: str, *, copies: bool = False) -> list[Example]:
    marked = _with_copies(rows) if copies else enumerate(row["question"] for row in rows)
    plain = ((at, _MARKED.sub(r"\2", each)) for at, each in marked)
    return [Example(at, each, wording_features(each), rows[at][column]) for at, each in plain]


def _tagged(marked: str) -> list[tuple[str, str]]:
    """Each word of a marked question, with its role."""
    pieces = [intent.NO_ROLE, *re.split(r"\[(\w+):|(?=\])", marked)]
    return [
        (word, role or intent.NO_ROLE)
        for role, text in zip(pieces[::2], pieces[1::2], strict=True)
        for word in intent.TOKEN.findall(text.removeprefix("]"))
    ]


def _idle_words(row: Row) -> set[str]:
    return {fold(word) for word, role in _tagged(row["question"]) if role == intent.NO_ROLE}


def _negating_words(rows: Sequence[Row]) -> list[str]:
    """The words without a role that nearly always come in a question which leaves something out."""
    idle = Counter(word for row in rows for word in _idle_words(row))
    excluding = (row for row in rows if any(role in intent.EXCLUDING for _, role in _tagged(row["question"])))
    counts = Counter(word for row in excluding for word in _idle_words(row))
    return sorted(word for word, own in counts.items() if own >= max(2, _NEARLY_ALWAYS * idle[word]))


def _of_words(rows: Sequence[Row], idle: Counter[str]) -> Iterator[Example]:
    for number, marked in _with_copies(rows):
        row, (words, roles) = rows[number], zip(*_tagged(marked), strict=True)
        own, asks = _idle_words(row), (row["scope"], row["by"], row["wants"])
        for at, (word, last) in enumerate(zip(words, [intent.NO_ROLE, *roles], strict=False)):
            elsewhere = idle[fold(word)] - (fold(word) in own)
            yield Example(number, word, intent.word_features(words, at, last, elsewhere, asks), roles[at])


def _fitted(name: str, examples: Sequence[Example], vectors: Mapping[str, numpy.ndarray]) -> dict[str, Any]:
    names = CountVectorizer(analyzer=list, min_df=3 if name == "role" else 2, dtype=numpy.float32)
    dense = numpy.stack([vectors[each.text] for each in examples])
    rows = hstack(
        [csr_matrix(_SCALE_OF_VECTOR * dense), names.fit_transform(each.features for each in examples)]
    ).tocsr()
    labels = numpy.array([each.label for each in examples])
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=200, warm_start=True)
    kept = numpy.array([each.question % _LEFT_OUT > 0 for each in examples])
    print(f"{name:10} {model.fit(rows[kept], labels[kept]).score(rows[~kept], labels[~kept]):.1%} right")
    weights = numpy.vstack([model.fit(rows, labels).intercept_, model.coef_.T]).astype(float)
    if len(model.classes_) == 2:
        weights = numpy.hstack([0 * weights, weights])
    vector, by_feature = numpy.split(weights[1:], [dense.shape[1]])
    return {
        "classes": model.classes_.tolist(),
        "intercepts": weights[0].round(3).tolist(),
        "vector": (_SCALE_OF_VECTOR * vector).round(3).tolist(),
        "features": dict(zip(names.get_feature_names_out(), (by_feature.round(2) + 0).tolist(), strict=True)),
    }


def main() -> None:
    kinds, intents = _rows("kinds.tsv"), _rows("intents.tsv")
    counts = [row for row in intents if row["scope"] == "counts"]
    marked = [row for row in intents if row["scope"] != "fact"]
    idle = Counter(word for row in marked for word in sorted(_idle_words(row)))
    totals = (row for row in counts if row["by"] == "none" and not _MARKED.search(row["question"]))
    of_totals = sorted({word for row in totals for word in _idle_words(row)})
    words = {"idle": idle, "negating": _negating_words(counts), "of_totals": of_totals}
    by_file = {
        route.FILE: {name: _of_questions(kinds, name) for name in ("kind", *route.FLAGS)},
        intent.FILE: {
            "scope": _of_questions([*intents, *(row | {"scope": "fact"} for row in kinds)], "scope"),
            **{name: _of_questions(counts, name, copies=True) for name in ("by", "wants")},
            "period": _of_questions(_rows("periods.tsv"), "period"),
            "role": list(_of_words(marked, idle)),
        },
    }
    texts = sorted({each.text for own in by_file.values() for examples in own.values() for each in examples})
    vectors = dict(zip(texts, SearchModels(Runtime(int8=True)).embedder.embed(texts), strict=True))
    for file, own in by_file.items():
        fitted = {name: _fitted(name, examples, vectors) for name, examples in own.items()}
        fitted |= words if "role" in own else {}
        file.write_bytes(gzip.compress(orjson.dumps(fitted), mtime=0))


if __name__ == "__main__":
    main()
