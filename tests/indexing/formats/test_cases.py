"""The inputs in ../shared/cases give the posts that are expected of them."""

import json

from tkr_search import Corpus


def test_every_case(shared_data, tmp_path):
    folder = shared_data.parent / "cases"
    for name, case in json.loads((folder / "expected.json").read_text()).items():
        with Corpus(tmp_path / f"{name}.db", create=True) as corpus:
            corpus.index(folder / name)
            for post, expected in zip(corpus, case["posts"], strict=True):
                assert (
                    expected.pop("holds", "") in post.text and expected.pop("lacks", "\0") not in post.text
                ), name
                assert post in corpus.posts(hashtag=expected.pop("hashtag", None)), name
                assert expected.items() <= post._asdict().items(), name
