"""The inputs in ../shared/cases give the posts that are expected of them."""

import json

from tkr_search import Corpus


def test_every_case(shared_data, tmp_path):
    folder = shared_data.parent / "cases"
    for name, case in json.loads((folder / "expected.json").read_text()).items():
        with Corpus(tmp_path / f"{name}.db", create=True) as corpus:
            corpus.index(folder / name)
            posts = list(corpus)
            assert len(posts) == len(case["posts"]), name
            for post, expected in zip(posts, case["posts"], strict=True):
                assert expected.pop("holds", "") in post.text, name
                assert expected.pop("lacks", "\0") not in post.text, name
                assert post in corpus.posts(hashtag=expected.pop("hashtag", None)), name
                if link := expected.pop("link", None):
                    assert post.links == (link,), name
                if quoted := expected.pop("quote_holds", None):
                    assert quoted in post.quote.text and quoted not in post.text, name
                assert expected.items() <= post.as_json().items(), name
