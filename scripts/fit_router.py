"""Fits the models that route a question, and writes weights/router.json.gz.

python -m scripts.fit_router

It learns from answer_data/kinds.tsv, and prints how it does on questions left out of the fit.
"""

import csv
import gzip
from pathlib import Path

import numpy
import orjson
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score

from tkr_search.answering import route
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels

EXAMPLES = Path(__file__).parent / "answer_data" / "kinds.tsv"
_SCALE_OF_VECTOR = 3.0  # a unit vector would weigh no more than one word
_INVERSE_PENALTY = 3.0


def main() -> None:
    with EXAMPLES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    questions = [row["question"] for row in rows]
    wording = CountVectorizer(analyzer=route.wording_features, min_df=2)
    vectors = numpy.stack(SearchModels(Runtime(int8=True)).embedder.embed(questions))
    features = hstack([_SCALE_OF_VECTOR * vectors, wording.fit_transform(questions)]).tocsr()
    labels = {"kind": [route.KINDS.index(row["kind"]) for row in rows]}
    labels |= {flag: [int(row[flag]) for row in rows] for flag in route.FLAGS}
    models = []
    for name, wanted in labels.items():
        model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500)
        right = cross_val_score(model, features, wanted, cv=KFold(5, shuffle=True, random_state=0)).mean()
        print(f"{name:10} {right:.1%} right")
        models.append(model.fit(features, wanted))
    weights, width = numpy.vstack([each.coef_ for each in models]).T, vectors.shape[1]
    fitted = {
        "intercepts": numpy.concatenate([each.intercept_ for each in models]).round(3).tolist(),
        "vector": (_SCALE_OF_VECTOR * weights[:width]).round(3).tolist(),
        "wording": dict(zip(wording.get_feature_names_out(), weights[width:].round(3).tolist(), strict=True)),
    }
    route.FILE.write_bytes(gzip.compress(orjson.dumps(fitted), mtime=0))


if __name__ == "__main__":
    main()
