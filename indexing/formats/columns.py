"""Any other table or object: guesses which column holds the text, id, author and time, and reads the post.

`guess_columns` ranks a record's keys for each part of a post, by the words of their names. `survey.py`
corrects that by their values, and `ChosenColumns` by the user's options. `plain_draft` then reads one record.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import ReadOptions
from tkr_search.indexing.files.tables import Wanted
from tkr_search.indexing.files.values import (
    NO_VALUE,
    as_id,
    as_text,
    dig,
    is_empty,
    name_words,
    pick,
    plain_name,
)
from tkr_search.indexing.formats import twitter
from tkr_search.indexing.formats.conversation import (
    ConversationColumns,
    conversation_columns,
    conversation_in,
)
from tkr_search.indexing.formats.draft import REMOVED, Draft, account_name, bare_id, other_fields
from tkr_search.indexing.formats.escapes import html_text, unescaped
from tkr_search.indexing.formats.links import html_links, text_links
from tkr_search.indexing.post import field_key
from tkr_search.indexing.text.cleanup import decode_entities, is_native_retweet
from tkr_search.indexing.times import as_time


def _names(names: str) -> tuple[str, ...]:
    return tuple(map(plain_name, names.split()))


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Each list is in order of preference.
_SURE_TEXT = _names("extended_tweet.full_text full_text text")
_LIKELY_TEXT = _names("tweet tweet_text tweet_content post_text original_tweet raw_content")
_POSSIBLE_TEXT = _names("content body message post caption")
TEXT_NAMES = _SURE_TEXT + _LIKELY_TEXT + _POSSIBLE_TEXT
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

_POST_WORDS = _words("tweet tweeted post status message comment toot")
_FILLING = _POST_WORDS | _words("of the at on str data legacy twitter")
_HANDLE = _words("username screen screenname handle acct unique")
_PERSON = _HANDLE - {"screen", "unique"} | _words("author user account poster sender from owner creator by")
_ABOUT_A_PERSON = _PERSON | _HANDLE | _FILLING | _words("name nickname display full id posted created meta")
_WHEN = _words(
    "date time datetime timestamp ts created createdat creation posted published sent when unixtime epoch "
    "pubdate fecha datum"
)
_IN_UTC = _words("utc gmt unix unixtime epoch")
_ZONES_IN_NAMES = _words("cet cest jst est edt cst cdt mst mdt pst pdt")
_ABOUT_A_TIME = (
    _WHEN
    | _IN_UTC
    | _ZONES_IN_NAMES
    | _FILLING
    | _words("local iso ms s sec and create publish publication pub stamp")
)
# A word that opens so tells of an account's time, a collection's, or another post's.
NOT_THE_POSTS_TIME = (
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
# Under these lies something else, or somebody else's post.
ANOTHER_POST = _words(
    "like favorite quoted quote retweet retweeted reply parent referenced embed target card"
)
NOT_THE_POST = ANOTHER_POST | _words("error errors user author profile direct dm create")
_YOUTUBES = _names("text_display author_channel_id author_channel_id.value author_channel_url")
_DISCORDS = _names("timestamp_edited edited_timestamp mention_everyone guild_id")
_TWARC_CSV = "referenced_tweets.retweeted.id"

_NO_RETWEET = (*NO_VALUE, "0", "0.0", "-1", "False", "false", "FALSE")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_DATE_WITH_A_TIME = re.compile(r"(?=.{0,40}\d{4})(?=.{6,30}\d:\d\d)[\w ,:./+-]{14,40}")
# Beside a column with the offset, a zone's name says no more, and CST could be China's.
_ZONE_NAME = re.compile(r"(?<=:\d\d) (?![AP]M$|UTC$|GMT$)[^\W\d][^\d]+$")
_SURE_ZONE = re.compile(r"[+-]\d|UTC|GMT|[A-Z][a-z]+/[A-Z]|[A-Z]{1,2}[SDE]T$")
_TWEET_ID = re.compile(r"[1-9][0-9]{16,18}")
_IDS_THAT_PROVE_ROUNDING = 200


# Guesses from the columns' names


class Columns(NamedTuple):
    """The keys that may hold each part of a post, the likeliest first."""

    text: tuple[str, ...]
    id: tuple[str, ...]
    tweet_id: tuple[str, ...]
    author: tuple[str, ...]
    author_id: tuple[str, ...]
    time: tuple[str, ...]
    any_time: tuple[str, ...]  # for a record without `time`: keys that name some other time or date
    time_of_day: tuple[str, ...]  # as `time`, but kept when the user names the column with the day
    zone: tuple[str, ...]
    lang: tuple[str, ...]
    original: tuple[str, ...]  # a retweeted post, or its text
    original_id: tuple[str, ...]
    original_author: tuple[str, ...]
    no_fields: frozenset[str]  # never kept as fields, such as those with another post's words
    are_rivals: bool  # whether several keys could equally be the text
    conversation: ConversationColumns | None
    is_youtubes: bool  # whose texts are HTML
    is_discords: bool
    is_time_chosen: bool = False
    may_be_tweets: bool = True


@lru_cache(maxsize=256)
def guess_columns(keys: tuple[str, ...], text_column: str | None = None) -> Columns:
    """Ranks a record's keys for each part of a post, by their names alone. `text_column` is the user's."""

    def named(*names: str) -> tuple[str, ...]:
        found = (key for key in keys if plain_name(key) in names)
        return tuple(sorted(found, key=lambda key: _place(key, names)))

    def worded(test: Callable[[frozenset[str]], object], *names: str) -> tuple[str, ...]:
        """The keys with those names, then the others whose words pass the test."""
        return named(*names) + tuple(k for k in keys if plain_name(k) not in names and test(name_words(k)))

    def other_post_keys(kinds: frozenset[str], part: str) -> tuple[str, ...]:
        return worded(lambda words: words & kinds and words - _ABOUT_AN_ORIGINAL == {part})

    def of_the_original(keys: tuple[str, ...]) -> tuple[str, ...]:
        """Without the keys of a post that the retweeted one quotes or answers."""
        return tuple(key for key in keys if name_words(key).isdisjoint({"quote", "quoted", "reply"}))

    if text_column:
        text = (text_column,) if text_column in keys else named(plain_name(text_column))
    else:
        text = named(*_SURE_TEXT) or named(*_LIKELY_TEXT) or named(*_POSSIBLE_TEXT)
        if text == named("message") and named(*_ERROR_MARKS):
            text = ()
    people = worded(lambda words: words & _PERSON and words <= _ABOUT_A_PERSON, *_AUTHOR)
    authors = sorted((key for key in people if _is_person_key(key)), key=_author_rank)
    times = sorted(worded(lambda words: words & _WHEN and words <= _ABOUT_A_TIME, *_TIME), key=_time_rank)
    is_export = bool(named("platformid") and named("lang"))  # whose `language` is what we detected
    return Columns(
        text=text,
        id=worded(lambda words: words - _FILLING == {"id"}, *_ID),
        tweet_id=named("tweetid"),
        author=tuple(authors),
        author_id=named("authorid", "userid", "useridstr", "fromuserid", "fromuseridstr"),
        time=tuple(times),
        any_time=() if times else worded(_may_be_time),
        time_of_day=tuple(times),
        zone=named(*_ZONE),
        lang=named("lang") if is_export else named(*_LANG),
        original=(
            *of_the_original(other_post_keys(_ORIGINAL, "text")),
            *named("retweet", "retweetedtweet", "retweetedstatus"),
        ),
        original_id=of_the_original(other_post_keys(_ORIGINAL, "id")),
        original_author=of_the_original(worded(lambda words: words & _ORIGINAL and words & _HANDLE)),
        no_fields=frozenset(
            [*other_post_keys(_OTHERS_POST, "text"), *named(*_REPLIED_TEXT, *["language"] * is_export)]
        ),
        are_rivals=len(text) > 1 and (not named(*_SURE_TEXT) or len(named("text")) > 1),
        conversation=conversation_columns(keys),
        is_youtubes=any(plain_name(key).rpartition("snippet.")[2] in _YOUTUBES for key in keys),
        is_discords=bool(named(*_DISCORDS)),
    )


def wanted_columns(text_column: str | None, holds_posts: Callable[[list[dict[str, str]]], bool]) -> Wanted:
    """The column names by which a table's header is recognised, and the test for a table with none."""
    others = _ID + _AUTHOR + _TIME + _LANG
    if text_column:
        return Wanted(
            [text_column], others, "; check --text-column", False, lambda rows: text_column in rows[0]
        )
    advice = "; name the column with the text with --text-column"
    return Wanted(
        ["text", "tweet", "full_text", *_POSSIBLE_TEXT, *TEXT_NAMES, "selftext"],
        others,
        advice,
        True,
        holds_posts,
    )


def is_surely_text(key: str) -> bool:
    return plain_name(key) in _SURE_TEXT


def key_of(part: str, fields: dict[str, Any], columns: Columns) -> str | None:
    """The key that serves for a record's "text", "id" or "author"."""
    return _id_key(fields, columns) if part == "id" else _first_key(fields, getattr(columns, part))


def time_in(fields: dict[str, Any], columns: Columns) -> Any:
    """A record's time, as it spells it."""
    return _row_time(fields, columns).value


def unread_texts(fields: dict[str, Any]) -> list[str]:
    """The keys, such as `tweet`, that lose to `text` though they hold another text."""
    read = [fields[key] for key in guess_columns(tuple(fields)).text]
    likely = {key: value for key, value in fields.items() if plain_name(key) in _LIKELY_TEXT}
    return [key for key, value in likely.items() if isinstance(value, str) and value and value not in read]


def _place(key: str, listed: tuple[str, ...]) -> int:
    return listed.index(plain_name(key)) if plain_name(key) in listed else len(listed)


def _is_listed_time(key: str) -> bool:
    return plain_name(key) in _TIME


def _is_in_utc(key: str) -> bool:
    return not name_words(key).isdisjoint(_IN_UTC)


def _is_person_key(key: str) -> bool:
    """Whether a key names a person, as "created_by" does and "user_created" and "user_status" do not."""
    words = name_words(key)
    return "by" in words or words.isdisjoint({"created", "posted", "status"})


def _may_be_time(words: frozenset[str]) -> bool:
    return bool(words & _WHEN) and not any(word.startswith(NOT_THE_POSTS_TIME) for word in words)


def _author_rank(key: str) -> tuple[int, int]:
    """Sorts a handle first, then a bare "user", then a shown name, and last a number."""
    words = name_words(key)
    if words & _HANDLE or plain_name(key) in ("author", "username"):
        return 0, _place(key, _AUTHOR)
    return 3 if "id" in words else 1 if words.isdisjoint({"name", "nickname"}) else 2, _place(key, _AUTHOR)


def _time_rank(key: str) -> tuple[bool, bool, bool, int]:
    """Sorts first a name that speaks of the post, then one in UTC; a "local" time comes late."""
    words = name_words(key)
    return words.isdisjoint(_POST_WORDS), not _is_in_utc(key), "local" in words, _place(key, _TIME)


# Columns that the user names


class ChosenColumns:
    """The columns that the user named for the id, author and time. `never_seen` has those not met yet."""

    def __init__(self, options: ReadOptions) -> None:
        named = {"id": options.id_column, "author": options.author_column, "time": options.time_column}
        self._names = {part: name for part, name in named.items() if name}
        self.never_seen = dict(self._names)

    def _found_in(self, record: dict[str, Any]) -> dict[str, tuple[str, Any]]:
        found = {part: entry for part, name in self._names.items() if (entry := _find(record, name))}
        for part in found:
            self.never_seen.pop(part, None)
        return found

    def values_in(self, record: dict[str, Any]) -> dict[str, Any]:
        return dict(self._found_in(record).values())

    def override(self, record: dict[str, Any], columns: Columns) -> tuple[dict[str, Any], Columns]:
        """A plain record and its columns, with each chosen column as the only one for its part."""
        if not self._names:
            return record, columns
        found = self._found_in(record)
        keys: dict[str, Any] = {part: (found[part][0],) if part in found else () for part in self._names}
        if "time" in keys:
            keys |= {"any_time": (), "is_time_chosen": True}
        if "id" in keys:
            keys |= {"tweet_id": (), "may_be_tweets": True}
        if "author" in keys:
            keys["author_id"] = ()
        return record | dict(found.values()), columns._replace(**keys)

    def applied_to(self, drafts: Sequence[Draft | None], record: dict[str, Any]) -> Sequence[Draft | None]:
        """A platform's drafts, with the chosen columns' values in place of their own."""
        found = self._found_in(record) if self._names else {}
        values = {part.replace("time", "created_at"): value for part, (_, value) in found.items()}
        served = tuple((part, key) for part, (key, _) in found.items())
        return [draft and draft._replace(**values, columns=served) for draft in drafts] if found else drafts


def _find(record: dict[str, Any], name: str) -> tuple[str, Any] | None:
    """The key and value that a name stands for. A name with dots reaches into nested objects."""
    if name in record:
        return name, record[name]
    if inner := object_at(record, name):
        return name, inner[name.rpartition(".")[2]]
    return next(((key, value) for key, value in record.items() if plain_name(key) == plain_name(name)), None)


# A post inside a record, such as {"topic": "flood", "doc": {"id": 1, "text": "..."}}


def object_at(record: dict[str, Any], path: str) -> dict[str, Any] | None:
    """The nested object that holds a dotted path's last key: for "doc.body", `doc` if it has a `body`."""
    *outer, last = path.split(".")
    inner = dig(record, *outer)
    return inner if outer and isinstance(inner, dict) and last in inner else None


def only_nested_post(record: dict[str, Any]) -> dict[str, Any] | None:
    """The one object in the record that has a text, with an id, an author or a time beside it."""
    found = []
    for name, inner in record.items():
        if isinstance(inner, dict) and name_words(name).isdisjoint(NOT_THE_POST):
            columns = guess_columns(tuple(inner))
            found += [inner] * bool(columns.text and (columns.id or columns.author or columns.time))
    return found[0] if len(found) == 1 else None


def merged(inner: dict[str, Any], outer: dict[str, Any]) -> dict[str, Any]:
    """A nested post and its wrapper as one record. The inner id, author and time win."""
    own, around = guess_columns(tuple(inner)), guess_columns(tuple(outer))
    parts = ((own.id, around.id), (own.author, around.author), (own.time, around.time))
    beaten = {key for inside, outside in parts if inside for key in outside}
    return {key: value for key, value in outer.items() if key not in beaten and value is not inner} | inner


# The id


class TweetIds:
    """Decides whether the ids in one plain file are tweets' own, or may have been rounded.

    About 70% of real ids fit a float exactly, so one such id cannot show whether it was rounded. The rest of
    its file can: one id that rounding cannot produce clears all later ones. So ask in the file's order.
    """

    def __init__(self) -> None:
        self._seen_intact = False
        self._doubtful: dict[str, object] = {}

    def platform_id(self, digits: str | None, content: object) -> str | None:
        """The id as `Post.platform_id`, or None. One that came before with other `content` was rounded."""
        if not digits or not _TWEET_ID.fullmatch(digits) or twitter.is_plainly_rounded(digits):
            return None
        if not self._seen_intact:
            if twitter.could_be_rounded(digits):
                if digits not in self._doubtful and len(self._doubtful) >= _IDS_THAT_PROVE_ROUNDING:
                    return None
                if self._doubtful.setdefault(digits, content) != content:
                    return None
            else:
                self._seen_intact = True
        return f"twitter:{digits}"


def _id_key(fields: dict[str, Any], columns: Columns) -> str | None:
    """The key of the post's id. Beside a `tweet_id`, a short `id` only numbers the rows."""
    key = _first_key(fields, columns.id)
    if columns.tweet_id and key and len(as_id(fields[key]) or "") < twitter.SHORTEST_ID:
        return _first_key(fields, columns.tweet_id) or key
    return key


def _given_platform_id(fields: dict[str, Any]) -> tuple[bool, str | None]:
    """Whether the record has a `platform_id` as `tkr export` writes it, and its value.

    In another table, a column of this name may number the platforms.
    """
    given = as_id(fields.get("platform_id"))
    return "platform_id" in fields and (given is None or ":" in given), given


# The time, which may be spread over columns for a date, a time of day and a zone


class _Time(NamedTuple):
    value: Any = None
    zone: str | None = None
    keys: tuple[str, ...] = ()


def _row_time(fields: dict[str, Any], columns: Columns) -> _Time:
    """The time in the likeliest column that holds one. If that is only a day, another may give the hour."""
    is_alone = len(columns.time) == 1 and not columns.zone and columns.time_of_day == columns.time
    if is_alone and _is_listed_time(only := columns.time[0]):
        return _Time(fields[only], None, columns.time) if _has_value(fields[only]) else _Time()
    keys = [key for key in columns.time if _has_value(fields[key])] or _time_keys_by_value(fields, columns)
    times = [_time_under(key, fields, columns) for key in keys]
    if len(keys) == 1 and (columns.is_time_chosen or _is_listed_time(keys[0])):
        return times[0]
    readable = [time for time in times if _is_plausible(time)]
    if not readable:
        return next((time for time in times if _is_listed_time(time.keys[0])), _Time())
    if _is_day_alone(readable[0].value):
        days = {(as_time(readable[0].value, day_first) or "")[:10] for day_first in (True, False)}
        readable.sort(
            key=lambda time: _is_day_alone(time.value) or (as_time(time.value) or "")[:10] not in days
        )
    return readable[0]


def _time_under(key: str, fields: dict[str, Any], columns: Columns) -> _Time:
    """The time under one key, with the time of day and the zone from the columns beside it."""
    value, keys = fields[key], [key]
    if _is_day_alone(value):
        clock = next((each for each in columns.time_of_day if _TIME_OF_DAY.match(str(fields[each]))), None)
        if clock:
            value, keys = f"{str(value).removesuffix('T00:00:00')} {fields[clock]}", [key, clock]
    zone = next((each for each in columns.zone if _holds_a_zone(each, fields[each])), None)
    if not zone or _is_in_utc(key):
        return _Time(value, min(name_words(key) & _ZONES_IN_NAMES, default=None), tuple(keys))
    return _Time(
        _ZONE_NAME.sub("", value) if isinstance(value, str) else value, as_id(fields[zone]), (*keys, zone)
    )


def _time_keys_by_value(fields: dict[str, Any], columns: Columns) -> list[str]:
    """The key that holds a date with a time of day, if there is exactly one."""
    keys = [key for key in columns.any_time if _DATE_WITH_A_TIME.fullmatch(str(fields[key])[:41])]
    keys = [key for key in keys if key not in columns.text and as_time(fields[key])]
    return keys if len(keys) == 1 else []


def _is_plausible(time: _Time) -> bool:
    """Whether the value reads as a time. Under "time", a small number is rather a duration."""
    is_small_number = str(time.value).replace(".", "", 1).isdecimal() and float(time.value) < 10**7
    is_duration = is_small_number and name_words(time.keys[0]) & {"time", "date"} == {"time"}
    return not is_duration and bool(as_time(time.value))


def _has_value(value: object) -> bool:
    return not is_empty(value) and value == value and not (isinstance(value, str) and value in NO_VALUE)


def _is_day_alone(value: object) -> bool:
    day = str(value).removesuffix("T00:00:00")
    return isinstance(value, str | date) and ":" not in day and not day.replace(".", "", 1).isdigit()


def _holds_a_zone(key: str, value: object) -> bool:
    """Whether the value is a time zone. A bare "zone" may as well be a fare zone."""
    return _has_value(value) and (name_words(key) != {"zone"} or bool(_SURE_ZONE.match(str(value))))


# A record's post


def plain_draft(fields: dict[str, Any], columns: Columns, ids: TweetIds) -> Draft | None:
    """The post in a row or a flat object; None if it has no text. Raises TkrError if it has two."""
    text_key, author_key = _first_key(fields, columns.text), _first_key(fields, columns.author)
    text = fields[text_key] if text_key else None
    if not columns.text or isinstance(text, dict | list):
        return None
    if columns.are_rivals:
        _refuse_rivals(fields, columns.text, text)
    id_key, lang_key = _id_key(fields, columns), _first_key(fields, columns.lang)
    time = _row_time(fields, columns)
    post_id = bare_id(fields[id_key]) if id_key else None
    is_ours, platform_id = _given_platform_id(fields)
    if not is_ours:
        is_uri = post_id and post_id.startswith("at://")
        digits = post_id if columns.may_be_tweets else None
        platform_id = post_id if is_uri else ids.platform_id(digits, (text, time.value))
    served, others = _used_keys(
        tuple(fields),
        columns.text,
        columns.no_fields,
        (text_key, id_key, author_key, lang_key),
        time.keys,
        is_ours,
    )
    is_tweet = (platform_id or "").startswith("twitter:")
    author = fields[author_key] if author_key else None
    found = Draft(
        post_id,
        unescaped(text) if isinstance(text, str) and not is_ours else text,
        account_name(author),
        time.value,
        fields[lang_key] if lang_key and fields[lang_key] not in NO_VALUE else None,
        platform_id,
        fields={key: fields[key] for key in others},
        aliases=_author_number(fields, columns) if is_tweet and columns.author_id else (),
        zone=time.zone,
        columns=served,
    )
    if columns.original or columns.original_id:
        found = _with_tweet_details(found, fields, columns)
    if columns.conversation:
        found = _with_conversation(found, fields, columns.conversation)
    if is_ours or not isinstance(text, str):
        return found
    links = (
        "://" in text
        and not found.links
        and (html_links(text) if "href=" in text else text_links(found.text))
    )
    if links:
        found = found._replace(links=links)
    return _as_its_platform_means_it(found, text, text_key, columns)


def _with_conversation(draft: Draft, fields: dict[str, Any], columns: ConversationColumns) -> Draft:
    reply_to, quote, links, chat = conversation_in(fields, columns, draft.id)
    served = (("parent", columns.sure_parent or columns.parent[0]),) if reply_to and columns.parent else ()
    return draft._replace(
        reply_to=None if draft.repost_of else reply_to,
        quote=quote,
        links=links,
        chat=None if draft.platform_id else chat,
        columns=draft.columns + served,
    )


def _as_its_platform_means_it(draft: Draft, given: str, text_key: str | None, columns: Columns) -> Draft:
    """Drops Reddit's "[removed]", reads YouTube's HTML, and keeps Discord's ids apart from X's."""
    if given in REMOVED:
        return draft._replace(text=None)
    changes: dict[str, Any] = {"author": None} if draft.author in REMOVED else {}
    if columns.is_youtubes:
        is_html = "display" in name_words(text_key) and "<" in given
        changes["text"] = html_text(given) if is_html else decode_entities(draft.text)
        changes["platform_id"] = f"youtube:{draft.id}" if str(draft.id).startswith("Ug") else None
    elif columns.is_discords and draft.platform_id:
        changes["platform_id"] = f"discord:{draft.id}"
    return draft._replace(**changes, former=draft) if changes else draft


def _first_key(fields: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if not is_empty(fields[key]):
            return key
    return None


@lru_cache(maxsize=1024)
def _used_keys(
    keys: tuple[str, ...],
    texts: tuple[str, ...],
    no_fields: frozenset[str],
    chosen: tuple[str | None, ...],
    time: tuple[str, ...],
    is_ours: bool,
) -> tuple[tuple[tuple[str, str], ...], list[str]]:
    """Each part of the post with the key that served for it, and the keys that are left to be fields."""
    parts = zip(("text", "id", "author", "language"), chosen, strict=True)
    served = (*((part, key) for part, key in parts if key), *(("time", key) for key in time))
    taken = no_fields.union(texts, chosen, time, ["platform_id"] * is_ours)
    return served, [key for key in keys if key not in taken]


def _author_number(fields: dict[str, Any], columns: Columns) -> list[str]:
    """The author's number if it is exact: a placeholder or a rounded one would make two people one."""
    number = bare_id(fields[columns.author_id[0]]) or ""
    is_rounded = len(number) > twitter.SPREADSHEET_DIGITS and number.endswith("000")
    return [number] if number.isdecimal() and number.strip("0") and not is_rounded else []


def _refuse_rivals(fields: dict[str, Any], keys: tuple[str, ...], text: object) -> None:
    if any(isinstance(fields[key], str) and fields[key].strip() and fields[key] != text for key in keys):
        raise TkrError(f"{' and '.join(map(repr, keys))} could each be the text; choose with --text-column")


# Tables of tweets that say which are retweets: twarc-csv, rtweet, academictwitteR, Apify


def _with_tweet_details(draft: Draft, fields: dict[str, Any], columns: Columns) -> Draft:
    """The draft with a retweet's full text, and with the fields that every platform's posts have."""
    text = as_text(draft.text) or ""
    if _TWARC_CSV in fields:  # it spells line ends as backslash-n
        text = (as_text(fields.get("note_tweet.text")) or text).replace("\\n", "\n")
    is_original = pick(fields, "sourcetweet_type") in (None, "retweeted")  # and not a quote or a parent
    original_id, author, original = _original(fields, columns) if is_original else (None, None, None)
    is_retweet = is_native_retweet(text) or bool(original_id)
    if is_retweet:  # twarc-csv and rtweet put the original's text in its place
        original = original or (None if is_native_retweet(text) else text)
        text = as_text(twitter.retweet_text(text, author, original)) or ""
    if not draft.platform_id:
        return draft._replace(text=text)
    history = re.findall(r"\d+", str(pick(fields, "edit_history_tweet_ids") or ""))
    common = other_fields(
        {},
        likes=pick(fields, "public_metrics.like_count", "like_count", "favorite_count", "likes_count"),
        reposts=pick(fields, "public_metrics.retweet_count", "retweet_count", "retweets_count"),
        replies=pick(fields, "public_metrics.reply_count", "reply_count", "replies_count"),
        is_repost=is_retweet,
        url=twitter.tweet_url(draft.author, draft.id),
    )
    own = set(map(field_key, map(str, draft.fields)))
    return draft._replace(
        text=text,
        platform_id=twitter.first_version(draft.id, history) if history else draft.platform_id,
        fields={name: value for name, value in common.items() if name not in own} | dict(draft.fields),
        repost_of=twitter.platform_id(bare_id(original_id)) if is_retweet else None,
    )


def _original(fields: dict[str, Any], columns: Columns) -> tuple[Any, Any, Any]:
    """The retweeted post's id, author and text."""
    if nested := _first_value(fields, columns.original, dict):
        user = pick(nested, "author", "user")
        author = pick(user, "username", "screen_name") if isinstance(user, dict) else user
        return pick(nested, "id_str", "id"), author, pick(nested, "full_text", "text")
    texts = tuple(key for key in columns.original if key in columns.no_fields)
    text = max((_first_value(fields, (key,), str) or "" for key in texts), key=len, default="")
    author = _first_value(fields, columns.original_author)
    return _first_value(fields, columns.original_id), author, unescaped(text)


def _first_value(fields: dict[str, Any], keys: tuple[str, ...], kind: type | Any = str | int) -> Any:
    """The first value of that type under the keys which is no placeholder, such as 0 or NA."""
    values = (fields[key] for key in keys if isinstance(fields[key], kind))
    return next((each for each in values if each and str(each) not in _NO_RETWEET), None)
