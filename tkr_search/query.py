"""The query language: words, "phrases", OR, -word and brackets.

A post needs every part of a query. OR joins only its two neighbours, so `lost bag OR luggage` needs "lost".
What could be read in two ways is refused.
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeGuard

import regex

from tkr_search.indexing.stores.labels import REPOSTED, Match, by_account, label_span
from tkr_search.indexing.stores.protocol import EITHER, Clause, Group, Selection, Store, Words, words_in
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.terms import other_terms, phrase_places, query_terms, word_terms

MOST_QUERY_WORDS = 200
_LONGEST_QUERY = 20_000
_DEEPEST = 5
_QUOTES, _DASHES = '"“”„‟«»＂', "-‐‑–—−－"
_OPERATORS = ("OR", "AND", ")")
_WITHIN_A_WORD = r'(?<=\p{Hebrew})"(?=\p{Hebrew})'
_TOKEN = regex.compile(
    rf"[{_DASHES}]++(?=\S)|[()]|[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|(?:[^\s(){_QUOTES}]|{_WITHIN_A_WORD})+"
)
# Stores split check-in, can't and 1.5 into words, which may stand far apart in other posts.
_COMPOUND = regex.compile(r"[^\w#＃@＠]*\w+(?:(?:[-‐‑'’]|(?<=\d)[.,:/](?=\d))\w+)+\W*")
_LIST = regex.compile(r"\pL[,;/|]+[-#@]*\pL")
_ONLY_WORDS = {
    r"(?i)(?<!\S)-?from:": "from: does not select an author; --author does",
    r"(?i)(?<!\S)-?(?:to|lang|since|until|is|has|filter):\S": "name:value is no filter; see --help for those",
    r"\s(?:or|Or)\s|\|": "for either of two words, write OR in capitals",
    r"\S\s+-\s|(?<!\S)!\w": "to leave a word out, write -word",
    r'[\w"]~\d': "~ does not find near words",
    r"(?<![^\s(])RT\b": "RT does not find the retweets that open with it; --by reposted counts them",
    r"\w\*": "* is no wildcard, but a word matches its inflections",
    r"(?<!\S)['‘]+\w[^'’]*\s[^'’]*['’]+(?!\S)": "a phrase needs double quotes",
}


class BrokenQuery(ValueError):
    """The message says how to mend it."""


def _word(token: str) -> Clause | None:
    """The clause for a word or a quoted phrase. None if it is only punctuation."""
    if is_quoted := token[0] in _QUOTES:
        if len(token) == 1 or token[-1] not in _QUOTES:
            raise BrokenQuery(f"the quotation mark of {token[:40]} is not closed")
        token = token[1:-1]
    if not (terms := query_terms(token)):
        if is_quoted:
            raise BrokenQuery("a phrase in it has no words")
        return None
    if is_quoted and (len(terms) > 1 or len(word_terms(token)) > 1):
        return Words(token, terms, is_phrase=True)
    if len(terms) == 1 or not _COMPOUND.fullmatch(token):
        return Words(token, terms)
    phrase, joined = Words(token, terms, is_phrase=True), regex.sub(r"\W", "", token)
    # covid-19 also stands in #COVID19, but 1.5 not in 15.
    return phrase if joined.isdigit() else Group("any", (phrase, Words(token, terms + query_terms(joined))))


def _is_left_out(clause: Clause) -> TypeGuard[Group]:
    return isinstance(clause, Group) and clause.needs == "none"


def _operand(tokens: deque[str], depth: int, after: str) -> Clause:
    """Takes what must follow a minus or an OR."""
    clause = _part(tokens, depth) if tokens and tokens[0] not in _OPERATORS else None
    if clause is None:
        raise BrokenQuery(f"{after} needs a word or a phrase after it")
    return clause


def _part(tokens: deque[str], depth: int) -> Clause | None:
    """Takes a word, a phrase or a bracket, with any minus before it."""
    token = tokens.popleft()
    if token == "NOT":
        raise BrokenQuery('write -word to leave a word out, or "NOT" in quotes to look for it')
    if token == "- ":
        raise BrokenQuery("to leave a word out, put a space before the - and none after it; or drop the -")
    if token == "-":
        if tokens and tokens[0][0].isdigit():
            raise BrokenQuery(f'write -"{tokens[0]}" to leave that out, or drop the - to look for the number')
        if tokens and _LIST.search(tokens[0]) and tokens[0][0] not in _QUOTES:
            raise BrokenQuery(f"-{tokens[0][:40]} has several words; write -one -other, or a phrase")
        return Group("none", (_operand(tokens, depth, "-"),))
    if token != "(":
        return _word(token)
    if depth == _DEEPEST:
        raise BrokenQuery(f"brackets may lie {_DEEPEST} deep")
    parts = _sequence(tokens, depth + 1)
    if not tokens:
        raise BrokenQuery("a ( is not closed")
    tokens.popleft()
    if all(map(_is_left_out, parts)):
        raise BrokenQuery("brackets need a word to look for")
    return Group("all", parts)


def _sequence(tokens: deque[str], depth: int) -> tuple[Clause, ...]:
    """Takes clauses up to a closing bracket or the end."""
    clauses: list[Clause] = []
    operators = set()
    while tokens and tokens[0] != ")":
        if tokens[0] == "AND" and clauses:
            operators.add(tokens.popleft())
            either = [_operand(tokens, depth, "AND")]
        elif tokens[0] in _OPERATORS:
            raise BrokenQuery(f"{tokens[0]} needs a word or a phrase before it")
        elif first := _part(tokens, depth):
            either = [first]
        else:
            continue
        while tokens and tokens[0] == "OR":
            operators.add(tokens.popleft())
            either.append(_operand(tokens, depth, "OR"))
        if len(either) > 1 and any(map(_is_left_out, either)):
            raise BrokenQuery("OR cannot join a -word; to leave out several, write -one -other")
        clauses.append(Group("any", tuple(either)) if len(either) > 1 else either[0])
    if len(operators) > 1:
        raise BrokenQuery("with both AND and OR, put brackets around what belongs together")
    return tuple(clauses)


def _tokens(query: str) -> list[str]:
    """A minus that is joined to a word is "-", and a stray one is "- ". A dash between spaces is dropped."""
    tokens, query = [], query.strip()
    for found in _TOKEN.finditer(query):
        before, token, after = query[: found.start()][-1:], found[0], query[found.end() :][:1]
        if token.strip(_DASHES):
            tokens.append(token)
        elif after.strip() and before.strip() in ("", "("):
            tokens.append("-")
        elif token == "-" and not (before.isspace() and after.isspace()):
            tokens.append("- ")
    # Where brackets can change nothing they are punctuation, as in ":)".
    return tokens if {"OR", "-"} & {*tokens} else [each for each in tokens if each not in "()"]


def parse_query(query: str) -> tuple[Clause, ...]:
    """The clauses that a post must all meet. Raises BrokenQuery."""
    if len(query) > _LONGEST_QUERY or len(tokens := deque(_tokens(query))) > 4 * MOST_QUERY_WORDS:
        raise BrokenQuery(f"it needs from 1 to {MOST_QUERY_WORDS} words or hashtags")
    clauses = _sequence(tokens, 0)
    if tokens:
        raise BrokenQuery("a ) has no ( before it")
    if not 0 < len({term for each in words_in(clauses) for term in each.terms}) <= MOST_QUERY_WORDS:
        raise BrokenQuery(f"it needs from 1 to {MOST_QUERY_WORDS} words or hashtags")
    return clauses


def doubts(store: Store, query: str) -> Iterator[str]:
    """Notes on what the query may not do as its writer thinks."""
    unquoted = regex.sub(f"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]", '""', query)
    if found := [advice for pattern, advice in _ONLY_WORDS.items() if regex.search(pattern, unquoted)]:
        yield f"The query needs every word: {'; '.join(found)}."
    clauses = parse_query(query)
    handles = dict.fromkeys(each.typed for each in words_in(clauses) if each.typed.startswith("@"))
    if reposted := [each for each in handles if store.has_label(by_account([REPOSTED], [each]))]:
        yield f'A query skips a post\'s opening "RT {reposted[0]}"; --by reposted counts those retweets.'
    sought = [each for each in clauses if not _is_left_out(each)]
    if "OR" in unquoted.split() and len(sought) > 1 and "(" not in unquoted:
        yield "OR joins only the word or phrase on each side; brackets join more: (lost bag) OR luggage."


def topic_of(query: str) -> str:
    """The words that the query seeks, without its operators and what it leaves out."""
    if not {"OR", "AND", "-"} & {*_tokens(query)}:
        return query
    return " ".join(dict.fromkeys(each.typed for each in words_in(parse_query(query), sought_only=True)))


def _needed_terms(clause: Clause) -> tuple[str, ...]:
    """Terms that every post which meets the clause holds. They narrow a store's work, and rank the hits."""
    if isinstance(clause, Words):
        return clause.terms
    needed = [_needed_terms(part) for part in clause.parts] if clause.needs != "none" else []
    every = tuple(term for own in needed for term in own)
    if clause.needs != "any":
        return every
    shared = tuple(term for term in needed[0] if all(term in own for own in needed))
    return shared or (EITHER.join(dict.fromkeys(EITHER.join(every).split(EITHER))),)


def with_clauses(selection: Selection, clauses: tuple[Clause, ...]) -> Selection:
    """The selection with that query in place of its own."""
    terms = dict.fromkeys(term for each in clauses for term in _needed_terms(each))
    beyond_terms = tuple(each for each in clauses if isinstance(each, Group) or each.is_phrase)
    return selection._replace(terms=tuple(terms), clauses=beyond_terms)


def retweets_left_out(clauses: tuple[Clause, ...]) -> tuple[Match, ...]:
    """The condition that -RT adds. Stores index a retweet as the text that it repeats, without that word."""
    left_out = words_in(each for each in clauses if _is_left_out(each) and isinstance(each.parts[0], Words))
    is_meant = any(each.terms == ("rt",) for each in left_out)
    return (Match((label_span(REPOSTED),), wanted=False),) * is_meant


def only_leaving_out(selection: Selection) -> Selection:
    """The selection without the words that its query seeks."""
    kept = tuple(each for each in selection.clauses if not _needed_terms(each))
    return selection._replace(terms=(), clauses=kept)


@lru_cache(maxsize=32)
def _texts_with(store: Store, revision: str, phrase: str, terms: tuple[str, ...]) -> tuple[str, ...]:
    """The fingerprints of the texts that hold the phrase.

    Stores keep no positions, which would slow indexing, so the texts that have all its words are read.
    """
    holds: dict[str, bool] = {}
    for post, analysis in store.by_text(Selection(terms=terms)):
        if analysis.fingerprint not in holds:
            holds[analysis.fingerprint] = any(phrase_places(clean(post.text), post.language or "en", phrase))
    return tuple(filter(holds.get, holds))


def fitted(store: Store, clauses: tuple[Clause, ...], is_topic: bool = False) -> tuple[Clause, ...]:
    """The clauses with the other spellings that this store has of each term, and each phrase's texts.

    Of a topic, only the phrases that it leaves out are looked up.
    """
    others = {each.typed: other_terms(each.typed) for each in words_in(clauses)}
    sought = list({other for own in others.values() for spellings in own.values() for other in spellings})
    held = {term for term, texts in zip(sought, store.term_counts(sought), strict=True) if texts}

    def fit(clause: Clause, is_exact: bool) -> Clause:
        if isinstance(clause, Group):
            return clause._replace(parts=tuple(fit(part, is_exact) for part in clause.parts))
        own = others[clause.typed]
        terms = tuple(
            EITHER.join(dict.fromkeys([term, *filter(held.__contains__, own.get(term, ()))]))
            for term in clause.terms
        )
        if clause.is_phrase and is_exact:
            clause = clause._replace(texts=_texts_with(store, store.revision(), clause.typed, terms))
        return clause._replace(terms=terms)

    return tuple(fit(each, not is_topic or _is_left_out(each)) for each in clauses)
