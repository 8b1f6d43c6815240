"""X's API v2: response pages, stream messages, and the flattened tweets of twarc2. In its fields' names,
"tweet" has become "post"; both are read."""

from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects, pick
from tkr_search.indexing.formats.draft import Draft, other_fields
from tkr_search.indexing.formats.retweets import retweet_text
from tkr_search.indexing.formats.tweet_ids import first_version, tweet_url
from tkr_search.indexing.text.cleanup import is_native_retweet

_RENAMED = ("edit_history_tweet_ids", "referenced_tweets", "note_tweet")
_TWEET_MARKS = (
    "__twarc",
    "public_metrics",
    *_RENAMED,
    *(n.replace("tweet", "post") for n in _RENAMED),
)
MARKS = ("data", "article", *_TWEET_MARKS)
_LEFT_OUT = frozenset(["id", "text", "created_at", "lang", "author_id"])

ById = dict[str | None, dict[str, Any]]


def drafts(fields: dict[str, Any]) -> list[Draft | None] | None:
    if "text" in fields:
        is_tweet = any(isinstance(fields.get(mark), dict | list) for mark in _TWEET_MARKS)
        is_article = dig(fields, "article", "title") and str(fields["text"]).startswith("https://t.co/")
        return [_draft(fields, {}, {})] if is_tweet or is_article else None
    is_response = any(fields.get(mark) for mark in ("includes", "matching_rules", "__twarc"))
    if not is_response and not dig(fields, "meta", "newest_id"):
        return None
    data, included = fields.get("data"), fields.get("includes")
    page = objects(data if isinstance(data, list) else [data])
    users, tweets = _by_id(dig(included, "users")), _by_id(page) | _by_id(_either(included, "tweets"))
    return [_draft(tweet, users, tweets) if "text" in tweet else None for tweet in page]


def _either(record: Any, name: str) -> Any:
    return dig(record, name) or dig(record, name.replace("tweet", "post"))


def _by_id(included: Any) -> ById:
    return {as_id(item["id"]): item for item in objects(included) if item.get("id")}


def _draft(tweet: dict[str, Any], users: ById, tweets: ById) -> Draft:
    text, tweet_id, user, repost_of = _full_text(tweet), tweet.get("id"), _user(tweet, users), None
    for reference in objects(_either(tweet, "referenced_tweets")):
        if reference.get("type") in ("retweeted", "reposted"):
            original = tweets.get(as_id(reference.get("id")), reference)
            text = retweet_text(text, dig(_user(original, users), "username"), _full_text(original))
            repost_of = first_version(reference.get("id"), _either(original, "edit_history_tweet_ids"))
    name, metrics = dig(user, "username") or tweet.get("username"), tweet.get("public_metrics")
    return Draft(
        tweet_id,
        text,
        name or tweet.get("author_id"),
        tweet.get("created_at"),
        tweet.get("lang"),
        first_version(tweet_id, _either(tweet, "edit_history_tweet_ids")),
        private="dm_conversation_id" in tweet
        or tweet.get("event_type") == "MessageCreate"
        or dig(user, "protected") is True,
        fields=other_fields(
            tweet,
            _LEFT_OUT,
            likes=dig(metrics, "like_count"),
            reposts=pick(metrics, "retweet_count", "repost_count") if isinstance(metrics, dict) else None,
            replies=dig(metrics, "reply_count"),
            is_repost=bool(repost_of) or is_native_retweet(str(text)),
            url=tweet_url(name, tweet_id),
        ),
        aliases=[tweet.get("author_id") or dig(user, "id")],
        repost_of=repost_of,
    )


def _full_text(tweet: dict[str, Any]) -> Any:
    """An article's own `text` is only a link to it."""
    text, article = dig(_either(tweet, "note_tweet"), "text") or tweet.get("text"), tweet.get("article")
    body = dig(article, "plain_text") or dig(article, "text") or dig(article, "preview_text")
    return "\n\n".join(filter(None, map(as_text, (dig(article, "title"), body, text)))) if article else text


def _user(tweet: dict[str, Any], users: ById) -> Any:
    return tweet.get("author") or users.get(as_id(tweet.get("author_id")))
