import json
import subprocess
import sys
from string import ascii_letters

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import EXAMPLES
from tkr_search.indexing.text import spacy_rules
from tkr_search.indexing.text.spacy_rules import (
    installed_rules,
    spacy_stop_words,
    split_by_rules,
    split_with_spacy,
)

CASES = sorted(text for text in installed_rules()["special_cases"] if not text.isspace())
PIECES = st.sampled_from(CASES) | st.text("'&.,/:$%<>@-3é", max_size=2) | st.text(ascii_letters, max_size=3)


def test_the_cached_rules_are_written_anew_if_cut_short_and_need_no_cache(tmp_path, monkeypatch):
    load = spacy_rules._rules.__wrapped__
    monkeypatch.setenv("TKR_CACHE", str(tmp_path / "cache"))
    rules = load()
    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:1000])
    assert load() == json.loads(file.read_bytes()) == rules == installed_rules()
    monkeypatch.setenv("TKR_CACHE", str(file))
    assert load() == rules


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("don't", "do n't"),
        ("'Ki-moon's'", "' Ki-moon 's '"),
        ("and/Mr.", "and / Mr."),
        ("$5bn.", "$ 5bn ."),
        ("end.Next", "end . Next"),
    ],
)
def test_both_ways_give_these_tokens(text, tokens):
    assert split_by_rules(text) == split_with_spacy(text) == tokens.split()


@settings(max_examples=1000, deadline=None)
@given(st.lists(PIECES, max_size=5).map("".join))
def test_the_rules_split_any_word_as_spacy_does(text):
    assert split_by_rules(text) == split_with_spacy(text)


def test_stop_words_go_by_our_language_codes():
    assert "the" in spacy_stop_words("en") and "ikke" in spacy_stop_words("no")
    assert not spacy_stop_words("zz")


def test_a_few_posts_are_indexed_without_spacy_or_workers(tmp_path):
    program = f"""import sys, multiprocessing, tkr_search
multiprocessing.get_context = None
corpus = tkr_search.Corpus({str(tmp_path / "s.db")!r}, create=True)
report = corpus.index({str(EXAMPLES / "posts.jsonl")!r}, workers=2)
print(report.indexed, {{"spacy", "torch"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "161 set()"
