"""The tables of twarc-csv, which are plain but for what it does to the text."""

from typing import Any

from tkr_search.indexing.files.values import as_text, is_empty, pick
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.retweets import retweet_text

MARK = "referenced_tweets.retweeted.id"


def restored(draft: Draft, fields: dict[str, Any]) -> Draft:
    """The tweet as it was written. twarc-csv spells line ends as backslash-n, and drops "RT @name:" from a
    retweet."""
    text = (as_text(fields.get("note_tweet.text")) or as_text(draft.text) or "").replace("\\n", "\n")
    if is_empty(fields[MARK]) or text.startswith("RT @"):
        return draft._replace(text=text)
    return draft._replace(text=retweet_text("", pick(fields, "retweeted_username"), text))
