"""The inputs in ../shared/cases give the posts that are expected of them."""

import json

from tkr_search import Corpus

# Of the second round, most need a post's conversation, or its columns told by their values.
READ_OF_ROUND_2 = """discord_direct.json excel_rounded_ids.csv mastodon_list_and_local.json reddit_inbox.json
    whatsapp_chat.txt""".split()


def test_every_case(shared_data, tmp_path):
    folder = shared_data.parent / "cases"
    cases = json.loads((folder / "expected.json").read_text())
    for name in [*(name for name, case in cases.items() if case.get("round", 1) == 1), *READ_OF_ROUND_2]:
        with Corpus(tmp_path / f"{name}.db", create=True) as corpus:
            corpus.index(folder / name)
            for post, expected in zip(corpus, cases[name]["posts"], strict=True):
                assert expected.pop("holds", "") in post.text, name
                assert expected.pop("lacks", "\0") not in post.text, name
                assert post in corpus.posts(hashtag=expected.pop("hashtag", None)), name
                assert expected.items() <= post.as_json().items(), name
