"""Which of a plain record's keys hold which part of a post, by the words of their names."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tkr_search.indexing.files.tables import Wanted
from tkr_search.indexing.files.values import plain_name


def _names(names: str) -> tuple[str, ...]:
    return tuple(map(plain_name, names.split()))


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Each list is in order of preference.
SURE_TEXT = _names("extended_tweet.full_text full_text text")
LIKELY_TEXT = _names("tweet tweet_text tweet_content post_text original_tweet raw_content")
_POSSIBLE_TEXT = _names("content body message post caption")
TEXT_NAMES = SURE_TEXT + LIKELY_TEXT + _POSSIBLE_TEXT
_ID = _names("id_str id tweet_id status_id comment_id message_id post_id uri")
_AUTHOR = _names(
    "author author.username user.screen_name user.username screen_name user_screen_name username handle "
    "author_handle user acct author_name author_id user_id"
)
_TIME = _names(
    "created_at tweet_created_at tweet_created created datetime date timestamp published published_at "
    "posted_at created_utc timestamp_ms time"
)
_LANG = _names("lang language tweet_language")
_ERROR_MARKS = _names("error errors code status status_code level")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z_0-9]+")
_OF_THE_POST = _words("tweet tweeted post status message comment toot")
_FILLING = _OF_THE_POST | _words("of the at on str data legacy twitter")
_HANDLE = _words("username screen screenname handle acct unique")
_PERSON = _HANDLE - {"screen", "unique"} | _words("author user account poster sender from owner creator by")
_ABOUT_A_PERSON = _PERSON | _HANDLE | _FILLING | _words("name nickname display full id posted created meta")
_WHEN = _words(
    "date time datetime timestamp ts created createdat creation posted published sent when unixtime epoch "
    "pubdate fecha datum"
)
_IN_UTC = _words("utc gmt unix unixtime epoch")
ZONES_IN_NAMES = _words("cet cest jst est edt cst cdt mst mdt pst pdt")
_ABOUT_A_TIME = (
    _WHEN
    | _IN_UTC
    | ZONES_IN_NAMES
    | _FILLING
    | _words("local iso ms s sec and create publish publication pub stamp")
)
# A word that opens so tells of an account's time, a collection's, or another post's.
_NOT_THE_POSTS_TIME = (
    *_PERSON,
    *"""profile channel page group member subscri follow join sign regist login birth dob collect retriev
    scrap crawl fetch download export index import ingest insert load archiv captur access process extract
    harvest sav run sync updat modif edit delet expir last until judg annotat label cod retweet quot reply
    parent original start end due""".split(),
)
_ZONE = _names("timezone tz zone utc_offset tz_offset timezone_offset tweet_timezone post_timezone")
_ORIGINAL = _words("retweet retweeted rt sourcetweet")
_OTHERS_POST = _ORIGINAL | _words("quote quoted")
_ABOUT_AN_ORIGINAL = _OTHERS_POST | _FILLING | _words("full extended referenced tweets")
_REPLIED_TEXT = _names("in_reply_to_text in_reply_to_status_text in_reply_to_tweet_text")


class Columns(NamedTuple):
    """The keys that may hold each part of a post, the likeliest first."""

    text: tuple[str, ...]
    id: tuple[str, ...]
    tweet_id: tuple[str, ...]
    author: tuple[str, ...]
    author_id: tuple[str, ...]
    time: tuple[str, ...]
    any_time: tuple[str, ...]  # for a record without `time`: keys that name some other time or date
    time_of_day: tuple[str, ...]
    zone: tuple[str, ...]
    lang: tuple[str, ...]
    original: tuple[str, ...]  # a retweeted post, or its text
    original_id: tuple[str, ...]
    original_author: tuple[str, ...]
    no_fields: frozenset[str]
    are_rivals: bool
    is_time_chosen: bool = False


@lru_cache(maxsize=1024)
def name_words(key: object) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(str(key)))


def wanted_columns(text_column: str | None) -> Wanted:
    others = _ID + _AUTHOR + _TIME + _LANG
    if text_column:
        return Wanted([text_column], others, "; check --text-column")
    advice = "; name the column with the text with --text-column"
    return Wanted(
        ["text", "tweet", "full_text", *_POSSIBLE_TEXT, *TEXT_NAMES, "selftext"], others, advice, True
    )


def _place(key: str, listed: tuple[str, ...]) -> int:
    return listed.index(plain_name(key)) if plain_name(key) in listed else len(listed)


def is_listed_time(key: str) -> bool:
    return plain_name(key) in _TIME


def is_in_utc(key: str) -> bool:
    return not name_words(key).isdisjoint(_IN_UTC)


def _author_rank(key: str) -> tuple[int, int]:
    """A handle, then a bare "user", then a shown name, and last a number."""
    words = name_words(key)
    if words & _HANDLE or plain_name(key) in ("author", "username"):
        return 0, _place(key, _AUTHOR)
    return 3 if "id" in words else 1 if words.isdisjoint({"name", "nickname"}) else 2, _place(key, _AUTHOR)


def _time_rank(key: str) -> tuple[bool, bool, bool, int]:
    words = name_words(key)
    return words.isdisjoint(_OF_THE_POST), not is_in_utc(key), "local" in words, _place(key, _TIME)


@lru_cache(maxsize=256)
def guess_columns(keys: tuple[str, ...], text_column: str | None = None) -> Columns:
    def named(*names: str) -> tuple[str, ...]:
        return tuple(
            sorted((key for key in keys if plain_name(key) in names), key=lambda key: _place(key, names))
        )

    def worded(test: Callable[[frozenset[str]], object], *names: str) -> tuple[str, ...]:
        return (
            *named(*names),
            *(key for key in keys if plain_name(key) not in names and test(name_words(key))),
        )

    def of_another_post(kinds: frozenset[str], part: str) -> tuple[str, ...]:
        return worded(lambda words: words & kinds and words - _ABOUT_AN_ORIGINAL == {part})

    if text_column:
        text = (text_column,) if text_column in keys else named(plain_name(text_column))
    else:
        text = named(*SURE_TEXT) or named(*LIKELY_TEXT) or named(*_POSSIBLE_TEXT)
        if text == named("message") and named(*_ERROR_MARKS):
            text = ()
    people = worded(lambda words: words & _PERSON and words <= _ABOUT_A_PERSON, *_AUTHOR)
    authors = sorted((key for key in people if _names_a_person(key)), key=_author_rank)
    times = sorted(worded(lambda words: words & _WHEN and words <= _ABOUT_A_TIME, *_TIME), key=_time_rank)
    is_export = bool(named("platformid") and named("lang"))  # whose `language` is what we detected
    return Columns(
        text=text,
        id=worded(lambda words: words - _FILLING == {"id"}, *_ID),
        tweet_id=named("tweetid"),
        author=tuple(authors),
        author_id=named("authorid", "userid", "useridstr", "fromuserid", "fromuseridstr"),
        time=tuple(times),
        any_time=()
        if times
        else worded(
            lambda words: words & _WHEN and not any(word.startswith(_NOT_THE_POSTS_TIME) for word in words)
        ),
        time_of_day=tuple(times),
        zone=named(*_ZONE),
        lang=named("lang") if is_export else named(*_LANG),
        original=(
            *of_another_post(_ORIGINAL, "text"),
            *named("retweet", "retweetedtweet", "retweetedstatus"),
        ),
        original_id=of_another_post(_ORIGINAL, "id"),
        original_author=worded(lambda words: words & _ORIGINAL and words & _HANDLE),
        no_fields=frozenset(
            [*of_another_post(_OTHERS_POST, "text"), *named(*_REPLIED_TEXT, *["language"] * is_export)]
        ),
        are_rivals=len(text) > 1 and (not named(*SURE_TEXT) or len(named("text")) > 1),
    )


def _names_a_person(key: str) -> bool:
    """Unlike "user_created" and "user_status"; "created_by" does."""
    words = name_words(key)
    return "by" in words or words.isdisjoint({"created", "posted", "status"})
