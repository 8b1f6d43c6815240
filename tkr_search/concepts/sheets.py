"""A seeded random sample of posts as a sheet to label, and that sheet read back."""

import heapq
import math
import re
import shlex
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from tkr_search.indexing.files import ReadOptions, Skip, as_id, pick, read_records
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.ids import other_spelling, plain_id
from tkr_search.indexing.post import ROUNDED_ID, Post, field_key
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleanup import decode_entities
from tkr_search.selection import BadSelection, Described, note
from tkr_search.tables import Listing
from tkr_search.wording import counted

Labels = str | Path | Mapping[Any, Any] | Iterable[Mapping[str, Any]]
_MOST_NAMED = 5
_SEEDS_TRIED, _ROWS_TRIED, _BY_CHANCE = 10_000, 400, 1e-10
_COMMAND = re.compile(r"tkr sample -n \d+ --seed (-?\d+) ?(.*)", re.DOTALL)
_KEY = re.compile(r"[a-z]+:.+|(?![\d.e]*$)[0-9a-f]{24}")  # one that a spreadsheet did not take for a number
_BLANKS = ("NA", "NaN", "nan", "<NA>", "#N/A")  # as R, pandas and Excel write a cell with no value
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:[,.\s']\d{3}){2,}")
_LONG_NUMBER = re.compile(r"\d{16,30}")


class BadSheet(BadSelection):
    """Labels from which no estimate can be made."""


def lot(key: str, seed: int) -> float:
    """A post's number between 0 and 1. A sample has the posts with the lowest, whichever store holds them."""
    return int.from_bytes(blake2b(f"{seed}\0{key}".encode(), digest_size=8).digest()) / 2**64


def as_options(described: Described) -> str:
    """The conditions as a command takes them."""
    given = {name: value for name, value in vars(described).items() if value and name != "timezone"}
    if described.where and described.timezone != "UTC":
        given["timezone"] = described.timezone
    pairs = (
        (name, each) for name, own in given.items() for each in (own if isinstance(own, list) else [own])
    )
    return " ".join(f"--{name} {shlex.quote(value)}" for name, value in pairs)


class Sample(Listing[Post]):
    """Posts in random order, drawn from a `total` with a `seed`. `command` draws them again.

    Its rows are a sheet with an empty `label`. It hides a classifier's fields, which would sway a labeller.
    """

    def __init__(self, posts: Iterable[Post], total: int, seed: int, command: str) -> None:
        super().__init__(posts)
        self.total, self.seed, self.command = total, seed, command

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(["id", "label", "text", *(name for row in self.rows() for name in row)])
        return [*(name for name in names if name not in ("key", "sample")), "key", "sample"]

    def rows(self) -> Iterable[dict[str, Any]]:
        for post in self:
            row = {"id": post.id, "label": None, "text": post.text}
            row |= {"quote_text": post.quote.text} if post.quote else {}
            row |= {"author": post.author, "created_at": post.created_at}
            last = {"key": post.key, "sample": self.command}
            taken = set(map(plain_name, [*row, *last]))
            fields = {
                f"fields.{name}" if plain_name(name) in taken else name: value
                for name, value in post.fields.items()
                if field_key(name) not in post.computed
            }
            yield row | fields | last


def draw(store: Store, selection: Selection, described: Described, size: int, seed: int) -> Sample:
    """A simple random sample of the selection's posts. A larger one with that seed begins with this one."""
    total = 0

    def lots() -> Iterator[tuple[float, str, Post]]:
        nonlocal total
        for post in store.scan(selection):
            total += 1
            yield lot(key := post.key, seed), key, post

    posts = [post for *_, post in heapq.nsmallest(size, lots())]
    if total < size:
        note(f"The selection has only {counted(total, 'post')}, so the sample has them all.")
    return Sample(posts, total, seed, f"tkr sample -n {size} --seed {seed} {as_options(described)}".strip())


class Row(NamedTuple):
    """A row of a sheet. Its `label` is empty if it is blank. `cells` help to tell posts with one id apart."""

    id: str
    label: str
    cells: Mapping[str, Any]

    @property
    def key(self) -> str | None:
        """Its post's key, if the row is from a sheet of `Sample` and the key is undamaged."""
        key = as_id(pick(self.cells, "key")) or ""
        return key if _KEY.fullmatch(key) and pick(self.cells, "sample") else None


def named(ids: Sequence[str]) -> str:
    more = len(ids) - _MOST_NAMED
    return ", ".join(id[:40] for id in ids[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _records(labels: Labels, column: str, encoding: str) -> Iterator[Mapping[str, Any]]:
    if isinstance(labels, str | Path):
        for each in read_records(labels, ReadOptions(encoding=encoding), header_names=("id", column.lower())):
            if isinstance(each, Skip):
                raise BadSheet(f"Cannot read line {each.line} of {each.file}: {each.detail or each.reason}.")
            yield each.fields
    elif hasattr(labels, "columns"):
        frame: Any = labels
        frame = frame.reset_index() if frame.index.name == "id" and "id" not in frame else frame
        yield from frame.astype(object).where(frame.notna(), None).to_dict("records")
    elif hasattr(labels, "items"):
        yield from ({"id": id, column: label} for id, label in labels.items())
    else:
        yield from labels


def _label(value: object) -> str:
    text = as_id(value) or ("" if value is None or value != value or isinstance(value, str) else str(value))
    return "" if text in _BLANKS else text[1:] if re.match("'[=+@-]", text) else text


def read_sheet(labels: Labels, column: str, encoding: str) -> list[Row]:
    """The rows of a file, a DataFrame, a list of records or a mapping from ids to labels."""
    rows, names = [], dict[str, str]()
    for number, record in enumerate(_records(labels, column, encoding), 1):
        if not isinstance(record, Mapping):
            raise BadSheet(f"Each row needs an id and a label, and row {number} is no record.")
        if isinstance(record.get("fields"), Mapping):  # a line of `tkr sample`
            record = {**record["fields"], **record}
        names |= {plain_name(name): str(name) for name in record}
        id, label = as_id(pick(record, "id")), _label(pick(record, column))
        if id:
            rows.append(Row(id, label, record))
        elif label and "id" in names:
            raise BadSheet(f"Row {number} of the labels has no id.")
    if not names:
        raise BadSheet("The labels have no rows.")
    for needed, advice in (("id", "it names each post"), (column, "name it with --label-column")):
        if plain_name(needed) not in names:
            known = ", ".join(list(names.values())[:20])
            raise BadSheet(f"The labels have no column {needed!r}; {advice}. Their columns: {known}.")
    return rows


def _unformatted(id: str) -> str:
    """The id without a spreadsheet's guards and separators of thousands."""
    plain = plain_id(id.removeprefix("=") if id.startswith('="') else id)
    return re.sub(r"\D", "", plain) if _GROUPED_NUMBER.fullmatch(plain) else plain


def _spellings(id: str) -> set[str]:
    """What an id may have been before a spreadsheet saved it, unless it was rounded."""
    return {id, plain := _unformatted(id), other_spelling(plain)}


def _rounded_from(id: str) -> tuple[int, int] | None:
    """The least and greatest number that a spreadsheet, or a float, would have rounded to this id."""
    id = _unformatted(id)
    if len(id) > 40 or not (ROUNDED_ID.fullmatch(id) or _LONG_NUMBER.fullmatch(id)):
        return None
    if not 9 <= (number := Decimal(id.replace(",", "."))).adjusted() <= 30:
        return None
    is_written_out = "e" not in id.lower()
    if is_written_out and not ROUNDED_ID.fullmatch(id) and float(number) != number:
        return None
    zeros = int((number.normalize() if is_written_out else number).as_tuple().exponent)
    step = max(10 ** max(zeros, 0), 2 * int(math.ulp(float(number))))
    return int(number) - step // 2, int(number) + step  # it may have been rounded or cut


def _likeness(text: object) -> str:
    return "".join(filter(str.isalnum, decode_entities(str(text))))


class PostFinder:
    """Finds the post that each row names, among those that it has been shown."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._ids = {spelling for row in rows for spelling in _spellings(row.id)}
        self._ranges = {row.id: span for row in rows if (span := _rounded_from(row.id))}
        self._named: defaultdict[str, list[Post]] = defaultdict(list)
        self._numbered: list[tuple[int, str, Post]] = []

    def consider(self, post: Post) -> None:
        for name in {post.id, post.key, post.id.lstrip("0")} & self._ids:
            self._named[name].append(post)
        if self._ranges and post.id.isdecimal() and len(post.id) <= 30:
            self._numbered.append((int(post.id), post.key, post))

    def _choices(self, row: Row) -> list[Post]:
        choices = list({post.key: post for id in _spellings(row.id) for post in self._named[id]}.values())
        if not choices and (span := self._ranges.get(row.id)):
            first, end = (bisect_left(self._numbered, (number,)) for number in span)
            choices = [post for *_, post in self._numbered[first:end]]
        if key := row.key:
            return [post for post in choices if post.key == key]
        for part in ("key", "text", "author", "created_at"):
            if len(choices) > 1 and (cell := pick(row.cells, part)):
                sought = _likeness(cell)
                choices = [post for post in choices if _likeness(getattr(post, part)) == sought] or choices
        return [post for post in choices if post.id == row.id] or choices

    def found(self, rows: Sequence[Row]) -> list[Post | None]:
        """Each row's post, or None. Raises BadSheet if a labelled row could be several, or was damaged."""
        self._numbered.sort()
        choices = list(map(self._choices, rows))
        unclear = [row.id for row, own in zip(rows, choices, strict=True) if row.label and len(own) > 1]
        unfound = (row for row, own in zip(rows, choices, strict=True) if row.label and not own)
        lost = [row.id for row in unfound if "+" in row.id and not row.key]
        if damaged := [id for id in unclear + lost if ROUNDED_ID.fullmatch(_unformatted(id))]:
            raise BadSheet(
                f"A spreadsheet has rounded {counted(len(damaged), 'id')}, which no longer name one post: "
                f"{named(damaged)}. Keep the `key` and `sample` columns of `tkr sample --csv`, or "
                "open the ids as text."
            )
        if unclear:
            raise BadSheet(
                f"Several posts have the id {named(unclear)}; keep the `key` and `sample` columns of "
                "`tkr sample --csv`, or a `text` column."
            )
        return [own[0] if len(own) == 1 else None for own in choices]


def recorded_draw(rows: Sequence[Row]) -> tuple[int | None, str] | None:
    """The seed, unless there are several, and the selecting options that the `sample` column records."""
    found = (_COMMAND.fullmatch(str(pick(row.cells, "sample") or "")) for row in rows)
    draws = {(int(each[1]), each[2]) for each in found if each}
    if len({options for _, options in draws}) > 1:
        raise BadSheet("The rows come from samples of different selections; estimate each by itself.")
    return (None, draws.pop()[1]) if len(draws) > 1 else next(iter(draws), None)


def seed_of(keys: Sequence[str]) -> int | None:
    """The small seed that drew these posts, if one did: under it, all their lots are too low for chance."""
    tried = keys[:_ROWS_TRIED]
    highest = _BY_CHANCE ** (1 / len(tried))
    return next(
        (seed for seed in range(_SEEDS_TRIED) if all(lot(key, seed) < highest for key in tried)), None
    )
