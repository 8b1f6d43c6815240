"""X (Twitter): tweet ids, API v1.1 and v2, the site's own pages, snscrape, and account archives.

Flat tables of tweets are read in `columns.py`.
"""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from tkr_search.indexing.files import json_records
from tkr_search.indexing.files.items import Record
from tkr_search.indexing.files.sources import InputFile
from tkr_search.indexing.files.text import Text
from tkr_search.indexing.files.values import as_id, as_text, dig, objects, pick
from tkr_search.indexing.formats.draft import Draft, deletion_notice, other_fields, quote_of
from tkr_search.indexing.formats.links import listed_links, tweet_at
from tkr_search.indexing.post import Quote
from tkr_search.indexing.text.cleanup import RETWEET_MARKER, is_native_retweet
from tkr_search.indexing.times import parse_time

_SNSCRAPE_MARKS = ("renderedContent", "rawContent", "retweetedTweet")
_V1_MARKS = ("id_str", "extended_tweet", "retweeted_status", "delete")
_V2_RENAMED = ("edit_history_tweet_ids", "referenced_tweets", "note_tweet")
_V2_MARKS = ("__twarc", "public_metrics", *_V2_RENAMED, *(n.replace("tweet", "post") for n in _V2_RENAMED))
MARKS = (*_SNSCRAPE_MARKS, *_V1_MARKS, *_V2_MARKS, "legacy", "data", "article")

_V1_LEFT_OUT = frozenset(
    """id id_str text full_text created_at timestamp_ms lang truncated favorited retweeted filter_level source
    in_reply_to_status_id in_reply_to_user_id quoted_status_id""".split()
)
_V2_LEFT_OUT = frozenset(["id", "text", "created_at", "lang", "author_id"])
_SNSCRAPE_LEFT_OUT = frozenset(
    [*_SNSCRAPE_MARKS, *"content id id_str date lang _type source sourceUrl".split()]
)
_COMMON_FIELDS = ("likes", "reposts", "replies", "is_repost", "url")

SHORTEST_ID = 17
_LONGEST_ID = 19
SPREADSHEET_DIGITS = 15
_COUNTER_MASK = 0xFFF
_UNLIKELY_COUNTER = 64

_TWEET_FILE = re.compile(r"((community-)?tweets?(-part\d+)?|\d{4}_\d\d)\.js")
_LEADING_MENTIONS = re.compile(r"(@\w+ )*")
_SHARED_OPENING = 20

_ById = dict[str | None, dict[str, Any]]


def drafts(fields: dict[str, Any]) -> Sequence[Draft | None] | None:
    for layout in (_snscrape_drafts, _v1_drafts, _graphql_drafts, _v2_drafts):
        if (found := layout(fields)) is not None:
            return found
    return None


def retweet_text(own_text: object, original_author: object, original_text: object) -> object:
    """Rebuilds a retweet, whose own text is cut at 140 characters, as "RT @author: " and the original."""
    own = as_text(own_text) or ""
    marker = RETWEET_MARKER.match(own) if is_native_retweet(own) else None
    author = marker[1] if marker and marker[0].endswith(":") else as_id(original_author)
    if not as_text(original_text):
        return own_text
    return f"RT @{author}: {original_text}" if author else original_text


# Ids


def platform_id(value: object) -> str | None:
    """The id as `Post.platform_id`, or None if it is not to be trusted.

    In Twitter's own formats, an id given as a string is exact, and a number may have been rounded.
    """
    digits = as_id(value)
    if not digits or not digits.isascii() or not digits.isdigit():
        return None
    was_rounded = (
        not isinstance(value, str)
        and SHORTEST_ID <= len(digits) <= _LONGEST_ID
        and is_plainly_rounded(digits)
    )
    return None if was_rounded else f"twitter:{digits}"


def first_version(tweet_id: object, history: object) -> str | None:
    """The `platform_id` of an edited tweet, which is its first version's. `history` lists their ids."""
    ids = [id for id in map(platform_id, history if isinstance(history, list) else []) if id]
    return min(ids, key=lambda id: (len(id), id), default=platform_id(tweet_id))


def tweet_url(author: object, tweet_id: object) -> str | None:
    return f"https://x.com/{as_id(author) or 'i'}/status/{as_id(tweet_id)}" if platform_id(tweet_id) else None


def is_plainly_rounded(digits: str) -> bool:
    """Whether an id by itself shows rounding. A real one ends in a 12-bit counter that is nearly 0."""
    if digits.endswith("00000000"):
        return True
    return int(digits) & _COUNTER_MASK >= _UNLIKELY_COUNTER and could_be_rounded(digits)


def could_be_rounded(digits: str) -> bool:
    """Whether a spreadsheet, a float or JavaScript could have rounded a number to these digits.

    JavaScript pads a float's shortest spelling with zeros.
    """
    number = int(digits)
    if len(digits.rstrip("0")) <= SPREADSHEET_DIGITS:
        return True
    return number in (int(float(number)), int(Decimal(repr(float(number)))))


# API v1.1, which is also the layout of an account archive


def _v1_drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if isinstance(deleted := dig(fields, "delete", "status") or dig(fields, "delete", "tweet"), dict):
        return deletion_notice(platform_id(deleted.get("id_str") or deleted.get("id")))
    return [_v1_draft(fields)] if _is_v1_tweet(fields) else None


def _v1_draft(tweet: dict[str, Any]) -> Draft:
    text, original = _v1_text(tweet), tweet.get("retweeted_status")
    if original:
        text = retweet_text(text, dig(original, "user", "screen_name"), _v1_text(original))
    tweet_id = tweet.get("id_str") or tweet.get("id")
    author = dig(tweet, "user", "screen_name") or dig(tweet, "sender", "screen_name")
    edits = tweet.get("edit_info")
    history = dig(tweet, "edit_history", "edit_tweet_ids") or [dig(edits, "edit", "initialTweetId")]
    return Draft(
        tweet_id,
        text,
        author,
        tweet.get("created_at") or tweet.get("timestamp_ms"),
        tweet.get("lang"),
        first_version(tweet_id, history),
        private=dig(tweet, "user", "protected") is True,
        fields=other_fields(
            tweet,
            _V1_LEFT_OUT,
            likes=tweet.get("favorite_count"),
            reposts=tweet.get("retweet_count"),
            replies=tweet.get("reply_count"),
            is_repost=bool(original) or is_native_retweet(str(text)),
            url=tweet_url(author, tweet_id),
        ),
        aliases=[dig(tweet, "user", "id_str") or dig(tweet, "user", "id")],
        repost_of=platform_id(dig(original, "id_str")),
        reply_to=_exact_id(tweet, "in_reply_to_status_id"),
        quote=_v1_quote(tweet) or _v1_quote(original),
        links=_links(original or tweet),
    )


def _exact_id(tweet: Any, name: str) -> str | None:
    """The id under that name, from its string if there is one. None if it was rounded."""
    exact = platform_id(dig(tweet, f"{name}_str") or dig(tweet, f"{name}Str") or dig(tweet, name))
    return exact and exact.removeprefix("twitter:")


def _v1_quote(tweet: Any) -> Quote | None:
    quoted = dig(tweet, "quoted_status")
    if not (id := (quoted and _exact_id(quoted, "id")) or _exact_id(tweet, "quoted_status_id")):
        return None
    user, address = dig(quoted, "user"), dig(tweet, "quoted_status_permalink", "expanded")
    author = dig(user, "screen_name") or tweet_at(address)[1]
    return quote_of(id, author, _v1_text(quoted), dig(user, "protected") is True)


def _links(tweet: Any) -> list[str]:
    """The expanded addresses, in either API. A long tweet lists them beside its long text."""
    note = _v2_value(tweet, "note_tweet")
    places = (dig(tweet, "extended_tweet", "entities"), dig(note, "entities"), dig(note, "entity_set"))
    lists = (dig(each, "urls") for each in (*places, dig(tweet, "entities")) if each)
    return [link for listed in lists for link in listed_links(listed)]


def _is_v1_tweet(fields: dict[str, Any]) -> bool:
    """Whether it is a tweet, and not a table's row with the same keys but nothing nested under them."""
    nested = {key for key in ("user", "entities", *_V1_MARKS) if isinstance(fields.get(key), dict)}
    has_text = "text" in fields or "full_text" in fields
    return has_text and bool(nested & {*_V1_MARKS} or (nested and as_id(fields.get("id_str"))))


def _v1_text(tweet: Any) -> Any:
    text = (
        dig(tweet, "note_tweet", "text")
        or dig(tweet, "extended_tweet", "full_text")
        or dig(tweet, "full_text")
        or dig(tweet, "text")
    )
    return _with_article(text, dig(tweet, "article"))


def _with_article(text: Any, article: Any) -> Any:
    """A tweet's text after the title and body of its article, to which its own text only links."""
    if not article:
        return text
    blocks = (as_id(block.get("text")) for block in objects(dig(article, "content_state", "blocks")))
    body = dig(article, "plain_text") or dig(article, "text") or "\n".join(filter(None, blocks))
    parts = (dig(article, "title"), body or dig(article, "preview_text"), text)
    return "\n\n".join(filter(None, map(as_text, parts)))


# API v2: response pages, stream messages, and the flattened tweets of twarc2


def _v2_drafts(fields: dict[str, Any]) -> list[Draft | None] | None:
    if "text" in fields:
        is_tweet = any(isinstance(fields.get(mark), dict | list) for mark in _V2_MARKS)
        is_article = dig(fields, "article", "title") and str(fields["text"]).startswith("https://t.co/")
        return [_v2_draft(fields, {}, {})] if is_tweet or is_article else None
    is_response = any(fields.get(mark) for mark in ("includes", "matching_rules", "__twarc"))
    if not is_response and not dig(fields, "meta", "newest_id"):
        return None
    data, included = fields.get("data"), fields.get("includes")
    page = objects(data if isinstance(data, list) else [data])
    users, tweets = _by_id(dig(included, "users")), _by_id(page) | _by_id(_v2_value(included, "tweets"))
    return [_v2_draft(tweet, users, tweets) if "text" in tweet else None for tweet in page]


def _v2_value(record: Any, name: str) -> Any:
    """The value under a name or under its newer form, in which "tweet" has become "post"."""
    return dig(record, name) or dig(record, name.replace("tweet", "post"))


def _by_id(included: Any) -> _ById:
    return {as_id(item["id"]): item for item in objects(included) if item.get("id")}


def _v2_draft(tweet: dict[str, Any], users: _ById, tweets: _ById) -> Draft:
    text, tweet_id, user, repost_of = _v2_text(tweet), tweet.get("id"), _v2_user(tweet, users), None
    others = _v2_references(tweet, tweets)
    if original := others.get("retweeted") or others.get("reposted"):
        text = retweet_text(text, dig(_v2_user(original, users), "username"), _v2_text(original))
        repost_of = first_version(original.get("id"), _v2_value(original, "edit_history_tweet_ids"))
    quoted = others.get("quoted") or _v2_references(original, tweets).get("quoted")
    name, metrics = dig(user, "username") or tweet.get("username"), tweet.get("public_metrics")
    return Draft(
        tweet_id,
        text,
        name or tweet.get("author_id"),
        tweet.get("created_at"),
        tweet.get("lang"),
        first_version(tweet_id, _v2_value(tweet, "edit_history_tweet_ids")),
        private="dm_conversation_id" in tweet
        or tweet.get("event_type") == "MessageCreate"
        or dig(user, "protected") is True,
        fields=other_fields(
            tweet,
            _V2_LEFT_OUT,
            likes=dig(metrics, "like_count"),
            reposts=pick(metrics, "retweet_count", "repost_count") if isinstance(metrics, dict) else None,
            replies=dig(metrics, "reply_count"),
            is_repost=bool(repost_of) or is_native_retweet(str(text)),
            url=tweet_url(name, tweet_id),
        ),
        aliases=[tweet.get("author_id") or dig(user, "id")],
        repost_of=repost_of,
        reply_to=None if original else dig(others, "replied_to", "id"),
        quote=_v2_quote(quoted, users) if quoted else None,
        links=(original and _links(original)) or _links(tweet),
    )


def _v2_references(tweet: Any, tweets: _ById) -> dict[str, dict[str, Any]]:
    """The tweets that this one refers to, by the kind of reference, as fully as the page has them."""
    references = objects(_v2_value(tweet, "referenced_tweets"))
    return {str(each.get("type")): tweets.get(as_id(each.get("id")), each) for each in references}


def _v2_quote(quoted: dict[str, Any], users: _ById) -> Quote | None:
    user = _v2_user(quoted, users)
    author = dig(user, "username") or quoted.get("author_id")
    return quote_of(quoted.get("id"), author, _v2_text(quoted), dig(user, "protected") is True)


def _v2_text(tweet: dict[str, Any]) -> Any:
    text = dig(_v2_value(tweet, "note_tweet"), "text") or tweet.get("text")
    return _with_article(text, tweet.get("article"))


def _v2_user(tweet: dict[str, Any], users: _ById) -> Any:
    return tweet.get("author") or users.get(as_id(tweet.get("author_id")))


# What X's own pages load, as Zeeschuimer saves it: each tweet wraps one of v1.1 as `legacy`


def _graphql_drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if dig(fields, "legacy", "full_text") is None:
        return None
    draft = _v1_draft(_as_v1(fields))
    return [draft._replace(fields={name: draft.fields.get(name) for name in _COMMON_FIELDS})]


def _as_v1(tweet: Any) -> dict[str, Any]:
    tweet = dig(tweet, "tweet") or tweet  # one with limited visibility lies a level deeper
    if not isinstance(legacy := dig(tweet, "legacy"), dict):
        return {}
    user = dig(tweet, "core", "user_results", "result") or tweet.get("user")
    edits = dig(tweet, "edit_control", "edit_control_initial") or tweet.get("edit_control")
    return legacy | {
        "id_str": tweet.get("rest_id") or legacy.get("id_str"),
        "note_tweet": dig(tweet, "note_tweet", "note_tweet_results", "result"),
        "article": dig(tweet, "article", "article_results", "result"),
        "quoted_status": _as_v1(dig(tweet, "quoted_status_result", "result")),
        "edit_history": edits,
        "retweeted_status": _as_v1(dig(legacy, "retweeted_status_result", "result")),
        "user": {
            "id_str": legacy.get("user_id_str"),
            "screen_name": _user_value(user, "core", "screen_name"),
            "protected": _user_value(user, "privacy", "protected"),
        },
    }


def _user_value(user: Any, section: str, name: str) -> Any:
    """A user's value from the section that X has moved it to, or else from `legacy`."""
    return dig(user, section, name) or dig(user, "legacy", name) or dig(user, name)


# snscrape, and twscrape, which copies its fields


def _snscrape_drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if not isinstance(fields.get("user"), dict) or fields.keys().isdisjoint(_SNSCRAPE_MARKS):
        return None
    text = _snscrape_text(fields)
    if original := fields.get("retweetedTweet"):
        text = retweet_text(text, dig(original, "user", "username"), _snscrape_text(original))
    # The id is a JSON number, which other tools round; the address keeps its digits.
    id_in_address = (as_id(fields.get("url")) or "").partition("/status/")[2]
    tweet_id = id_in_address if id_in_address.isdigit() else fields.get("id")
    author = dig(fields, "user", "username")
    common = other_fields(
        fields,
        _SNSCRAPE_LEFT_OUT,
        likes=fields.get("likeCount"),
        reposts=fields.get("retweetCount"),
        replies=fields.get("replyCount"),
        is_repost=bool(original),
    )
    return [
        Draft(
            tweet_id,
            text,
            author,
            fields.get("date"),
            fields.get("lang"),
            platform_id(tweet_id),
            fields=common,
            aliases=[dig(fields, "user", "id")],
            repost_of=platform_id(dig(original, "id")),
            reply_to=_exact_id(fields, "inReplyToTweetId"),
            quote=_snscrape_quote(fields.get("quotedTweet") or dig(original, "quotedTweet")),
            links=[*listed_links(dig(original or fields, "links") or dig(original or fields, "outlinks"))],
        )
    ]


def _snscrape_quote(quoted: Any) -> Quote | None:
    id, user = tweet_at(dig(quoted, "url"))[0] or _exact_id(quoted, "id"), dig(quoted, "user")
    return quote_of(id, dig(user, "username"), _snscrape_text(quoted), dig(user, "protected") is True)


def _snscrape_text(tweet: Any) -> Any:
    return dig(tweet, "rawContent") or dig(tweet, "content")


# An account archive


def is_tweet_file(name: str) -> bool:
    """Whether this file of an archive holds tweets, and not likes, messages, deleted tweets or the viewer."""
    return bool(_TWEET_FILE.fullmatch(name))


class Archive:
    """What an archive's `tweets.js` lacks and the files beside it have: the author, and long texts."""

    def __init__(self, input_file: InputFile) -> None:
        accounts = _entries(input_file, "account.js")
        self._username = next((dig(entry, "account", "username") for entry in accounts), None)
        self._long_texts: dict[str | None, list[str]] = {}
        for entry in _entries(input_file, "note-tweet.js"):
            if text := as_text(dig(entry, "noteTweet", "core", "text")):
                self._long_texts.setdefault(_day(dig(entry, "noteTweet", "createdAt")), []).append(text)

    def completed(self, record: Record) -> Record:
        """The record with its author and its long text."""
        tweet = record.fields.get("tweet", record.fields)
        if not isinstance(tweet, dict) or "id_str" not in tweet:
            return record
        tweet = {"user": {"screen_name": self._username}, "note_tweet": self._note(tweet), **tweet}
        return record._replace(fields=tweet)

    def _note(self, tweet: dict[str, Any]) -> dict[str, str] | None:
        """The long text of a tweet that was cut. No id links the two, so the day and the opening must."""
        short = as_text(tweet.get("full_text")) or ""
        if "…" not in short or not self._long_texts:
            return None
        opening = _LEADING_MENTIONS.sub("", short, count=1)
        kept = _comparable(opening.rpartition("…")[0])
        for text in self._long_texts.get(_day(tweet.get("created_at")), []):
            rest = _LEADING_MENTIONS.sub("", text, count=1)
            if len(kept) >= _SHARED_OPENING and _comparable(rest).startswith(kept):
                return {"text": short.removesuffix(opening) + rest if rest == text else text}
        return None


def _comparable(text: str) -> str:
    return "".join(re.sub(r"https?://\S+", "", html.unescape(text)).split())


def _day(value: object) -> str | None:
    with suppress(ValueError):
        return (parse_time(value) or "")[:10]
    return None


def _entries(input_file: InputFile, name: str) -> Iterator[dict[str, Any]]:
    if input_file.open_beside:
        with suppress(FileNotFoundError), input_file.open_beside(name) as stream:
            items = json_records.read_json_document(Text(stream, name, "utf-8"))
            yield from (item.fields for item in items if isinstance(item, Record))
