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
import torch
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from tkr_search.answering import intent, route
from tkr_search.answering.linear import wording_features
from tkr_search.indexing.text.cleanup import fold
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels

EXAMPLES = Path(__file__).parent / "answer_data"
_SCALE_OF_VECTOR = 3.0  # a unit vector would weigh no more than one word
_INVERSE_PENALTY = 3.0
_NEARLY_ALWAYS = 0.8
_EPOCHS, _BATCH, _SHARE_HIDDEN = 8, 256, 0.5
_RATES = (0.05, 0.05, 0.004)  # for the intercepts, the vector and the features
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
    """Each row's number with its question, and with a copy in which each part is another of its sort."""
    others: dict[tuple[str, str], list[str]] = defaultdict(list)
    chance = random.Random(0)

    def alike(role: str, row: Row) -> list[str]:
        return others[role, row["by"] if role == "side" else ""]

    def swapped(row: Row) -> str:
        return _MARKED.sub(lambda part: f"[{part[1]}:{chance.choice(alike(part[1], row))}]", row["question"])

    for row in rows:
        for role, text in _MARKED.findall(row["question"]):
            alike(role, row).append(text)
    for number, row in enumerate(rows):
        yield from ((number, each) for each in dict.fromkeys([row["question"], swapped(row)]))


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


def _as_saved(classes: numpy.ndarray, weights: numpy.ndarray, features: Sequence[str]) -> dict[str, Any]:
    """The rows of `weights` are the intercepts, then those of the vector, then those of the features."""
    [intercepts], vector, by_feature = numpy.split(weights.astype(float), [1, len(weights) - len(features)])
    return {
        "classes": classes.tolist(),
        "intercepts": intercepts.round(3).tolist(),
        "vector": (_SCALE_OF_VECTOR * vector).round(3).tolist(),
        "features": dict(zip(features, (by_feature.round(2) + 0).tolist(), strict=True)),
    }


def _descended(dense: numpy.ndarray, sparse: csr_matrix, labels: numpy.ndarray) -> numpy.ndarray:
    """The weights of a logistic model, by gradient descent. Each step hides some of the sparse features, or
    the model would learn the wordings by heart and ignore the vectors."""
    torch.manual_seed(0)
    sizes = (1, dense.shape[1], sparse.shape[1])
    intercepts, vector, by_feature = weights = [
        torch.zeros(size, labels.max() + 1, requires_grad=True) for size in sizes
    ]
    groups = [{"params": each, "lr": rate} for each, rate in zip(weights, _RATES, strict=True)]
    batches = [each.numpy() for _ in range(_EPOCHS) for each in torch.randperm(len(labels)).split(_BATCH)]
    optimizer = torch.optim.AdamW(groups)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        rows = sparse[batch]
        features, starts, values = map(torch.as_tensor, (rows.indices, rows.indptr[:-1], rows.data))
        shown = functional.dropout(values, _SHARE_HIDDEN)
        logits = functional.embedding_bag(features, by_feature, starts, mode="sum", per_sample_weights=shown)
        logits = logits + intercepts + torch.as_tensor(dense[batch]) @ vector
        optimizer.zero_grad()
        functional.cross_entropy(logits, torch.as_tensor(labels[batch])).backward()
        optimizer.step()
        schedule.step()
    return torch.cat(weights).detach().numpy()


def _fitted_roles(rows: Sequence[Row], idle: Counter[str], models: SearchModels) -> dict[str, Any]:
    examples = list(_of_words(rows, idle))
    sentences = [[word for word, _ in _tagged(marked)] for _, marked in _with_copies(rows)]
    dense = _SCALE_OF_VECTOR * numpy.vstack(intent.word_vectors(sentences, models))
    names = CountVectorizer(analyzer=list, min_df=3, dtype=numpy.float32)
    sparse = names.fit_transform(each.features for each in examples)
    classes, labels = numpy.unique([each.label for each in examples], return_inverse=True)
    kept = numpy.array([each.question % _LEFT_OUT > 0 for each in examples])
    trial = _descended(dense[kept], sparse[kept], labels[kept])
    logits = trial[0] + hstack([csr_matrix(dense[~kept]), sparse[~kept]]) @ trial[1:]
    print(f"{'role':10} {numpy.mean(logits.argmax(axis=1) == labels[~kept]):.1%} right")
    return _as_saved(classes, _descended(dense, sparse, labels), names.get_feature_names_out())


def _fitted(name: str, examples: Sequence[Example], vectors: Mapping[str, numpy.ndarray]) -> dict[str, Any]:
    names = CountVectorizer(analyzer=list, min_df=2, dtype=numpy.float32)
    dense = numpy.stack([vectors[each.text] for each in examples])
    rows = hstack(
        [csr_matrix(_SCALE_OF_VECTOR * dense), names.fit_transform(each.features for each in examples)]
    ).tocsr()
    labels = numpy.array([each.label for each in examples])
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=200, warm_start=True)
    kept = numpy.array([each.question % _LEFT_OUT > 0 for each in examples])
    print(f"{name:10} {model.fit(rows[kept], labels[kept]).score(rows[~kept], labels[~kept]):.1%} right")
    weights = numpy.vstack([model.fit(rows, labels).intercept_, model.coef_.T])
    if len(model.classes_) == 2:
        weights = numpy.hstack([0 * weights, weights])
    return _as_saved(model.classes_, weights, names.get_feature_names_out())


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
        },
    }
    texts = sorted({each.text for own in by_file.values() for examples in own.values() for each in examples})
    models = SearchModels(Runtime(int8=True))
    vectors = dict(zip(texts, models.embedder.embed(texts), strict=True))
    for file, own in by_file.items():
        fitted = {name: _fitted(name, examples, vectors) for name, examples in own.items()}
        if file == intent.FILE:
            fitted |= words | {"role": _fitted_roles(marked, idle, models)}
        file.write_bytes(gzip.compress(orjson.dumps(fitted), mtime=0))


if __name__ == "__main__":
    main()
