"""spaCy's English tokenizer and its stop words, and a way to the same results without importing it.

Importing spaCy imports torch, which takes seconds and 500 MB. A process with only a few posts to analyse
reads spaCy's rules from the cache instead, where the first process to need them puts them.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import orjson

from tkr_search.indexing.cache import user_cache
from tkr_search.indexing.text import ANALYSIS_VERSION

_PATTERNS = ("prefix_search", "suffix_search", "infix_finditer", "url_match")
_MOST_REMEMBERED = 50_000
# Most of what needs splitting is one of these. spaCy's patterns take long to find that out.
_PLAIN = re.compile(r"([A-Za-z]+[a-z])(\.|'s)|([A-Za-z]+(?:-[A-Za-z]+)+)")


@cache
def english_tokenizer() -> Any:
    """spaCy's, except that hyphens stay inside words, for names such as "Ban Ki-moon"."""
    from spacy import util
    from spacy.lang.en import EnglishDefaults as English
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    infixes = [pattern for pattern in English.infixes if "-|–|—" not in pattern]
    return Tokenizer(  # `spacy.blank` would also load every plug-in that is installed
        Vocab(),
        English.tokenizer_exceptions,
        util.compile_prefix_regex(English.prefixes).search,
        util.compile_suffix_regex(English.suffixes).search,
        util.compile_infix_regex(infixes).finditer,
        url_match=English.url_match,
    )


def split_with_spacy(text: str) -> list[str]:
    if plain := _PLAIN.fullmatch(text):
        special_cases = english_tokenizer().rules
        if text not in special_cases and plain[1] not in special_cases:
            return list(filter(None, plain.groups()))
    if len(english_tokenizer().vocab) > _MOST_REMEMBERED:  # spaCy keeps every word that it sees
        english_tokenizer.cache_clear()
    return [token.text for token in english_tokenizer()(text)]


def installed_rules() -> dict[str, Any]:
    """The tokenizer's patterns and special cases, and each language's stop words, from spaCy itself."""
    import spacy

    tokenizer, lists = english_tokenizer(), Path(spacy.__file__).parent.glob("lang/*/stop_words.py")
    return {
        "patterns": {name: getattr(tokenizer, name).__self__.pattern for name in _PATTERNS},
        "special_cases": {
            text: [token[spacy.attrs.ORTH] for token in tokens] for text, tokens in tokenizer.rules.items()
        },
        "stop_words": {
            code: sorted(import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS)
            for code in (file.parent.name for file in lists)
        },
    }


@cache
def _rules() -> dict[str, Any]:
    file = user_cache() / f"spacy-{metadata.version('spacy')}-analysis-{ANALYSIS_VERSION}.json"
    with suppress(OSError, ValueError):  # a file that is half written is no JSON
        return orjson.loads(file.read_bytes())
    rules = installed_rules()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(orjson.dumps(rules))
    return rules


@cache
def spacy_stop_words(language: str) -> frozenset[str]:
    """spaCy's stop words for a language code, or none if it lacks the language."""
    return frozenset(_rules()["stop_words"].get({"no": "nb"}.get(language, language), ()))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_rules()["patterns"][name])


def _affix(name: str, text: str) -> str:
    return found[0] if (found := _pattern(name).search(text)) else ""


def _pieces(text: str, special_cases: Mapping[str, list[str]]) -> list[str]:
    """Splits off prefixes and suffixes until a special case or a bare word is left, then cuts at infixes."""
    if text in special_cases:
        return special_cases[text]
    if not text or text.isalpha():
        return [text] if text else []
    prefix = _affix("prefix_search", text)
    suffix = "" if text[len(prefix) :] in special_cases else _affix("suffix_search", text[len(prefix) :])
    if text.removesuffix(suffix) in special_cases:
        prefix = ""
    if prefix or suffix:
        pieces = [prefix, *_pieces(text[len(prefix) :].removesuffix(suffix), special_cases), suffix]
    elif "." in text and _pattern("url_match").match(text):
        pieces = [text]
    else:
        cuts = [
            at for infix in _pattern("infix_finditer").finditer(text) if infix.start() for at in infix.span()
        ]
        pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    return list(filter(None, pieces))


def split_by_rules(text: str) -> list[str]:
    """What `split_with_spacy` gives for a text without white space."""
    special_cases = _rules()["special_cases"]
    pieces = _pieces(text, special_cases)
    # A special case that was cut up, as "Mr." is in "and/Mr.", is put together again, the longest first.
    runs = [
        range(start, end)
        for start, end in combinations(range(len(pieces) + 1), 2)
        if end - start > 1 and (whole := "".join(pieces[start:end])) in special_cases
        if _pieces(whole, {}) == pieces[start:end]
    ]
    groups, taken = [[piece] for piece in pieces], set[int]()
    for run in sorted(runs, key=len, reverse=True):
        if taken.isdisjoint((run[0], run[-1])):
            whole = "".join(pieces[run.start : run.stop])
            groups[run.start : run.stop] = [special_cases[whole], *[[]] * (len(run) - 1)]
        taken.update(run)
    return [piece for group in groups for piece in group]
