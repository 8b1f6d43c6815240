"""Tells which format a record has, and finds the posts inside pages, threads and other nested objects.

A platform's module has `MARKS`, keys of which its records have at least one, and `drafts(fields)`. That gives
None for a record of another format, and an empty list for one that is no post, such as a like. What no
platform claims is read by `columns.py`, as `survey.py` corrects it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from operator import getitem
from typing import Any, NamedTuple

from tkr_search.indexing.files.items import ReadOptions
from tkr_search.indexing.files.json_records import LIST_NAMES
from tkr_search.indexing.files.limits import MAX_NESTING
from tkr_search.indexing.files.values import name_words, plain_name
from tkr_search.indexing.formats import (
    bluesky,
    export,
    instagram,
    mastodon,
    reddit,
    telegram,
    tiktok,
    twitter,
    youtube,
)
from tkr_search.indexing.formats.columns import (
    NOT_THE_POST,
    TEXT_NAMES,
    ChosenColumns,
    Columns,
    TweetIds,
    guess_columns,
    merged,
    object_at,
    only_nested_post,
    plain_draft,
)
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.privacy import is_private, names_open_chat, names_private_talk
from tkr_search.indexing.formats.survey import SAMPLE_ROWS, Findings, Survey, with_findings

_PLATFORMS = (export, twitter, mastodon, bluesky, tiktok, instagram, telegram, reddit, youtube)
_MARKS = frozenset(mark for platform in _PLATFORMS for mark in platform.MARKS)
_OF_ONE_POST = ("tweet", "post", "status")
_WRAPPERS = (*LIST_NAMES, *_OF_ONE_POST, "_source", "children")
_REPLIES = frozenset("replies comments children answers responses subcomments".split())
_NO_POSTS = (NOT_THE_POST - {"user", "profile"}) | frozenset(
    """likes liked favorites favourites bookmarks deleted drafts users contacts members participants
    includes attachments embeds media entities options poll polls labels annotations mentions""".split()
)
_NOTHING_FOUND = Findings()
_MOST_SURVEYS = 100
_ANY_KEY = "*"
_NAMING_PARTS = Columns._fields.index("zone")  # those before it: the text, id, author and time

Drafts = Sequence[Draft | None]


class _Place(NamedTuple):
    """Where an object lies in its record. Unless a post `is_expected` there, it must show that it is one."""

    path: tuple[str, ...] = ()
    is_expected: bool = True
    in_open_chat: bool = False
    depth: int = 0

    def inside(self, fields: dict[str, Any], key: str, is_expected: bool) -> "_Place":
        in_open_chat = self.in_open_chat or (key == "messages" and names_open_chat(fields))
        return _Place((*self.path, _step(key)), is_expected, in_open_chat, self.depth + 1)


class Surveys:
    """What the values show of each layout in a file. `is_stray` says that it may be about anything."""

    def __init__(self, options: ReadOptions, is_stray: bool = False) -> None:
        self._options, self._is_stray = options, is_stray
        self._findings: dict[object, Findings | None] = {}
        self.records: Callable[[], Iterable[dict[str, Any]]] = tuple  # the one being read, and the next
        self.doubts: list[str] = []
        self.has_named_text = False

    def findings(self, fields: dict[str, Any], text: tuple[str, ...], place: _Place) -> Findings | None:
        """The findings for the objects in that place that have this `text` by name, or like it have none."""
        layout = place.path, text[:1]
        if layout not in self._findings:
            if len(self._findings) >= _MOST_SURVEYS:
                return _NOTHING_FOUND if text else None
            self._findings[layout] = self._surveyed(fields, text, place)
        return self._findings[layout]

    def start_again(self) -> None:
        self._findings.clear()
        self.has_named_text = False

    def _surveyed(self, fields: dict[str, Any], text: tuple[str, ...], place: _Place) -> Findings | None:
        column = self._options.text_column
        if not text and (column or self.has_named_text):  # then it is a notice among posts
            return None
        nearby = list(islice((each for top in self.records() for each in _at(top, place.path)), SAMPLE_ROWS))
        alike = [each for each in nearby if guess_columns(tuple(each), column).text[:1] == text[:1]]
        if not text and 2 * len(alike) < len(nearby):
            return None
        if alike and not any(each is fields for each in alike):  # it was merged with its wrapper
            around = {key: value for key, value in fields.items() if key not in alike[0]}
            alike = [around | each for each in alike]
        survey = Survey(alike or [fields], self._options)
        found = survey.findings(needs_a_time=self._is_stray or not place.is_expected)
        self.doubts += survey.doubts if found else []
        return _NOTHING_FOUND if found == _NOTHING_FOUND else found


class Formats:
    """Finds the posts in the records of one file, each record in whatever format it has."""

    def __init__(self, options: ReadOptions, surveys: Surveys) -> None:
        self._text_column = text_column = options.text_column
        self._wants_other_text = text_column is not None and plain_name(text_column) not in TEXT_NAMES
        self._ids, self._former_ids, self._surveys = TweetIds(), TweetIds(), surveys
        self.chosen = ChosenColumns(options)

    def drafts(self, fields: dict[str, Any], place: _Place = _Place()) -> Drafts:  # noqa: B008
        """The posts in a record, which may be a page of several. An entry that is no post gives None."""
        drafts = self._drafts(fields, place) if place.depth < MAX_NESTING else []
        return (
            _as_private(drafts) if drafts and is_private(fields, in_open_chat=place.in_open_chat) else drafts
        )

    def _drafts(self, fields: dict[str, Any], place: _Place) -> Drafts:
        columns = guess_columns(tuple(fields), self._text_column)
        if self._text_column and not columns.text and (inner := object_at(fields, self._text_column)):
            around = accumulate(self._text_column.split(".")[:-1], getitem, initial=fields)
            private = any(map(is_private, around))
            fields = merged(inner, fields) | self.chosen.values_in(fields)
            columns = guess_columns(tuple(fields), self._text_column.rpartition(".")[2])
            if draft := plain_draft(*self.chosen.override(fields, columns), self._ids):
                return [draft._replace(private=private)]
        elif not _MARKS.isdisjoint(fields) and not (self._wants_other_text and columns.text):
            for platform in _PLATFORMS:
                if (drafts := platform.drafts(fields)) is not None:
                    self._surveys.has_named_text = True
                    drafts = self.chosen.applied_to(drafts, fields)
                    has_replies = platform in (reddit, instagram, tiktok) and len(drafts) == 1 and drafts[0]
                    return self._with_replies(has_replies, fields, place) if has_replies else drafts
        if columns.text and (draft := self._plain(fields, columns, place)):
            self._surveys.has_named_text = True
            return self._with_replies(draft, fields, place)
        if any(drafts := self._unwrap(fields, place)):
            return drafts
        if not columns.text and (draft := self._plain(fields, columns, place)):
            return self._with_replies(draft, fields, place)
        return self._search(fields, _reply_keys(tuple(fields)), place) or drafts

    def _plain(self, fields: dict[str, Any], named: Columns, place: _Place) -> Draft | None:
        if named.text and isinstance(fields[named.text[0]], dict | list) and len(named.text) == 1:
            return None
        found = self._surveys.findings(fields, named.text, place)
        record, columns = fields, named
        if found and found is not _NOTHING_FOUND:
            record, columns = with_findings(fields, named, found)
        draft = plain_draft(*self.chosen.override(record, columns), self._ids)
        if not draft or not (place.is_expected or draft.author or draft.created_at):
            return None
        if named.text and columns[:_NAMING_PARTS] != named[:_NAMING_PARTS] and not named.are_rivals:
            former = plain_draft(*self.chosen.override(fields, named), self._former_ids)
            return draft._replace(former=former and (former.former or former))
        return draft

    def _with_replies(self, parent: Draft, fields: dict[str, Any], place: _Place) -> Drafts:
        """A post, and the replies that are nested in it."""
        found = [parent]
        for key in _reply_keys(tuple(fields)):
            if not isinstance(fields[key], dict | list):
                continue
            inside = place.inside(fields, key, True)
            for entry in filter(_is_object, _entries(fields[key])):
                is_alike = 2 * len(entry.keys() & fields.keys()) > len(entry)
                replies = self.drafts(entry, inside._replace(path=place.path) if is_alike else inside)
                found += [_as_reply(reply, parent) for reply in replies if reply]
        return found

    def _unwrap(self, fields: dict[str, Any], place: _Place) -> Drafts:
        name = next((name for name in _WRAPPERS if isinstance(fields.get(name), dict | list)), None)
        inner: Any = fields[name] if name else only_nested_post(fields)
        key = name or next((key for key, value in fields.items() if value is inner), "")
        drafts: list[Draft | None] = []
        if inner is not None:
            if isinstance(inner, dict) and (not name or (name in _OF_ONE_POST and _MARKS.isdisjoint(inner))):
                inner = merged(inner, fields) | self.chosen.values_in(fields)
            inside = place.inside(fields, key, place.is_expected or name in LIST_NAMES)
            for entry in _entries(inner):
                drafts += (isinstance(entry, dict) and self.drafts(entry, inside)) or [None]
            if names_private_talk(key) and not name:
                drafts = [*_as_private(drafts)]
        if any(drafts) and not isinstance(inner, list):
            return drafts
        replies = () if any(drafts) else _reply_keys(tuple(fields))
        others = [other for other in fields if other != key and other not in replies]
        if any(drafts):  # beside a page's posts lie their originals and authors, but also their comments
            others = [other for other in _reply_keys(tuple(others)) if isinstance(fields[other], list)]
        return [*drafts, *self._search(fields, others, place)]

    def _search(self, fields: dict[str, Any], keys: Iterable[str], place: _Place) -> Drafts:
        """The posts under keys whose names do not tell, or are ids."""
        found: list[Draft | None] = []
        for key in keys:
            if isinstance(fields[key], dict | list) and name_words(key).isdisjoint(_NO_POSTS):
                inside = place.inside(fields, key, key in LIST_NAMES or key in _reply_keys((key,)))
                entries = filter(_is_object, _entries(fields[key]))
                drafts = [draft for entry in entries for draft in self.drafts(entry, inside) if draft]
                if names_private_talk(key):
                    drafts = [each._replace(private=True) if each.columns else each for each in drafts]
                found += drafts
        return found


def _as_private(drafts: Drafts) -> Drafts:
    return [draft and draft._replace(private=True) for draft in drafts]


def _as_reply(reply: Draft, parent: Draft) -> Draft:
    """A nested reply, on its parent's platform. One that is nested deeper has its own parent already."""
    platform_id = reply.platform_id
    if reply.columns and (platform_id or "twitter:").startswith("twitter:"):
        platform = (parent.platform_id or "").partition(":")[0]
        is_long = len(str(reply.id)) >= twitter.SPREADSHEET_DIGITS and platform not in ("", "at")
        platform_id = f"{platform}:{reply.id}" if is_long else None
    return reply._replace(
        reply_to=reply.reply_to or parent, private=reply.private or parent.private, platform_id=platform_id
    )


@lru_cache(maxsize=256)
def _reply_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys if name_words(key) & _REPLIES and name_words(key).isdisjoint(_NO_POSTS))


def _is_object(value: object) -> bool:
    return isinstance(value, dict)


def _entries(value: Any, depth: int = 0) -> Iterator[Any]:
    """The entries of a list and of the lists in it, or else the value itself."""
    if not isinstance(value, list) or depth > MAX_NESTING:
        yield value
        return
    for entry in value:
        yield from _entries(entry, depth + 1)


def _step(key: object) -> str:
    """A key as part of a path. Those with digits are ids or dates, under which the same things lie."""
    return _ANY_KEY if any(map(str.isdigit, str(key))) else str(key)


def _at(value: Any, path: tuple[str, ...], depth: int = 0) -> Iterator[dict[str, Any]]:
    """The objects that a path leads to through any lists, each before the replies that are like it."""
    for entry in filter(_is_object, _entries(value)):
        if not path:
            yield entry
            for key in _reply_keys(tuple(entry)) if depth < MAX_NESTING else ():
                replies = _at(entry[key], path, depth + 1)
                yield from (each for each in replies if 2 * len(each.keys() & entry.keys()) > len(each))
        else:
            for key in entry if path[0] == _ANY_KEY else entry.keys() & {path[0]}:
                yield from _at(entry[key], path[1:], depth + 1)
