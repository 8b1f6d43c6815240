"""Finds the columns whose names say too little, by the values in a file's first records.

Each part of a post has a function that scores the columns. The best is taken, and if two score the same, both
are named with the flag that decides.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import ReadOptions
from tkr_search.indexing.files.values import NO_VALUE, as_id, is_empty, name_words, plain_name
from tkr_search.indexing.formats import columns as by_name
from tkr_search.indexing.formats.columns import Columns, guess_columns
from tkr_search.indexing.formats.conversation import NO_COLUMNS, conversation_columns
from tkr_search.indexing.formats.draft import account_name, bare_id
from tkr_search.indexing.formats.links import tweet_at
from tkr_search.indexing.formats.snowflakes import platform_by_time
from tkr_search.indexing.times import as_time

SAMPLE_ROWS = 200
_MOST = 0.8  # of a column's values, which must fit
_FEWEST_ROWS = 3  # from which values alone tell an author or an id
_MOST_COLUMNS = 300
_DEEPEST = 3
_LONGEST_CELL = 1000


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_POST = _words("tweet tweeted post status message msg comment toot review reply response entry")
_TEXT = _POST | _words(
    """text content body caption selftext answer feedback texto texte testo contenido contenu inhalt mensaje
    mensagem nachricht beitrag comentario comentário commentaire commento kommentar
    内容 正文 评论 本文 текст"""
)
_WHOLE = _words("original raw full plain")
_DERIVED = _words("display clean cleaned processed translated translation snippet preview summary html short")
_TITLE = _words("title headline subject name question description desc note notes")
_PERSON = _words(
    """author user username account poster sender owner creator commenter reviewer writer uploader handle nick
    nickname screenname who by autor auteur autore usuario usuário utilisateur utente nutzer benutzer
    verfasser 作者 用户 昵称 автор"""
)
_OF_A_NAME = _words("name short screen display full real profile page channel nom nombre nome")
_OTHER_POST = _words(
    """parent quote quoted retweet retweeted rt sourcetweet replied to referenced mention mentions mentioned
    target conversation thread root"""
)
_NO_TEXT = (
    _OTHER_POST
    | _PERSON
    | _words(
        "bio biography profile location address place url link hashtags tags keywords error errors agent"
    )
)
_NO_AUTHOR = _OTHER_POST | _words(
    """id label labels class category topic type kind source event subset split lang language keyword keywords
    query search tag tags hashtag hashtags sentiment emotion stance location place city country region state
    venue brand product company airline file filename video platform app device client group subreddit
    annotator coder labeler labeller rater worker assigned agent title"""
)
_AN_ID = _words("id idstr guid uuid pk cid mid key")
_OF_AN_ID = _POST | _AN_ID | _words("imported external native unique original item doc document record str")
_NO_ID = (
    (_OTHER_POST - {"mention"}) | _PERSON | _words("qid question uid video channel chat group page place")
)
_NO_PARENT = (_NO_ID - {"parent", "replied", "to", "referenced", "target"}) | _words(
    "count likes score replies shares views votes rank label class rating number next duplicate"
)
_NO_TIME = (*by_name.NOT_THE_POSTS_TIME, "deadline")
_ERROR_MARKS = _words("error errors level traceback exception")
_PROFILE_MARKS = _words("followers friends following bio")

_A_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}|[^\W\d_][^\s]*")
_NO_PROSE = re.compile(r"""\[["'{\d]|\{["']|\S{20,}$|Mozilla/|<a href[^<]*</a>$""", re.ASCII)
_DATE = re.compile(
    r"(?=.{6,60}$)(?:.*\D)?(?:\d{4}([-/.])\d\d?\1\d\d?"
    r"|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d(?= \d\d?:|$)))(?![\d.]\d)"
    r"|(?=.{6,60}$)(?=.*\d{4})(?=.*\b\d\d?(?:st|nd|rd|th)?\b)"
    r".*\b(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_VERSION = re.compile(r"\d\d?\.\d\.\d+|\d\.\d+\.\d+")
# From 2008 to 2030: in seconds, in milliseconds, or in a spreadsheet's days.
_EPOCH = re.compile(r"1[2-8]\d{8}(?:\d{3}|\.\d+)?|4[0-7]\d{3}\.(?:\d{4,}|[27]?5)")
_CLOCK = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm])?")
_HANDLE = re.compile(r"@?(?=.*[^\W\d_])\w[\w.-]{2,39}(?:@[\w.-]+)?")
_A_NAME = re.compile(r"(?=.*[^\W\d_])(?!.*://)[^\s{\[]\S{0,60}(?: \S{1,30}){0,5}")
_LONG_NUMBER = re.compile(r"\d{15,20}")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.:=-]{6,80}|at://\S+")
_REPLY_NUMBER = re.compile(r"(\d+)-\d+")
_REMARK = re.compile(r"[(（].*[)）]")
_NUMBER, _COMMENTS_NUMBER = "the numbering", "the numbering of replies"


class Findings(NamedTuple):
    """The key that serves for each part of a post, where its name alone would not have said so.

    `address` holds the post's own address, which gives its id and its author. With `numbering`, one key
    numbers the comments and the other their replies, as 4 and 4-1.
    """

    text: str | None = None
    id: str | None = None
    author: str | None = None
    time: str | None = None
    clock: str | None = None
    parent: str | None = None
    address: str | None = None
    numbering: tuple[str, str] | None = None
    has_tweets: bool = False
    has_one_chat: bool = False

    @property
    def keys(self) -> list[str]:
        return [key for key in self[:7] if isinstance(key, str)]


def flattened(record: Mapping[str, Any], depth: int = _DEEPEST) -> dict[str, Any]:
    """The record, and the values of its nested objects under keys such as "meta.time"."""
    flat = dict(record)
    for key, inner in record.items():
        if isinstance(inner, dict) and depth > 1 and name_words(key).isdisjoint(by_name.ANOTHER_POST):
            flat |= {f"{key}.{name}": value for name, value in flattened(inner, depth - 1).items()}
    return flat


class _Column:
    """One key's values as text: `cells` has one for each row, and `values` those that are not empty."""

    def __init__(self, key: str, rows: Sequence[Mapping[str, Any]]) -> None:
        self.key, self._rows = key, rows
        self.words = name_words(_REMARK.sub("", key))

    @cached_property
    def cells(self) -> list[str]:
        given = (row.get(self.key) for row in self._rows)
        cells = (str(each) if hasattr(each, "isoformat") else bare_id(each) or "" for each in given)
        return ["" if cell in NO_VALUE else _plain(cell) for cell in cells]

    @cached_property
    def values(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def is_filled(self) -> bool:
        return 2 * len(self.values) >= len(self.cells) and bool(self.values)

    @property
    def variety(self) -> float:
        return len(set(self.values)) / max(len(self.values), 1)

    def mostly(self, test: Callable[[str], object], share: float = _MOST) -> bool:
        misses_left = (1 - share) * len(self.values)
        for value in self.values:
            if not test(value) and (misses_left := misses_left - 1) < 0:
                return False
        return bool(self.values)

    def agrees_with(self, others: Iterable[str | None]) -> bool:
        pairs = [(own, other) for own, other in zip(self.cells, others, strict=True) if other]
        return sum(own.lstrip("@").lower() == other.lower() for own, other in pairs) > _MOST * len(pairs)

    @cached_property
    def mean_words(self) -> float:
        return sum(len(_A_WORD.findall(value)) for value in self.values) / max(len(self.values), 1)

    @cached_property
    def is_prose(self) -> bool:
        is_text = self.is_filled and self.mostly(lambda cell: not _NO_PROSE.match(cell), 0.5)
        return is_text and self.variety > 0.2 and self.mean_words >= 3 and not self.mostly(_is_date)

    def names_one(self, things: Sequence[object]) -> bool:
        """Whether rows with one value have the same thing, as rows with one id have the same text."""
        pairs = {(cell, thing) for cell, thing in zip(self.cells, things, strict=True) if cell}
        return len(set(self.values)) >= 0.95 * len(pairs)


def _plain(cell: str) -> str:
    """A cell with single spaces, and without the ".0" that pandas adds to a whole number."""
    return (
        cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else " ".join(cell[:_LONGEST_CELL].split())
    )


def _is_date(cell: str) -> bool:
    return bool(_DATE.match(cell) and not _VERSION.fullmatch(cell) and as_time(cell))


def _is_rare_word(word: str) -> bool:
    from tkr_search.indexing.text.lexicon import shipped_lexicon

    return word.lower() not in shipped_lexicon().ordinary_words


class Survey:
    """The first records of one layout. `named` says which columns their names point to."""

    def __init__(self, records: Sequence[Mapping[str, Any]], options: ReadOptions) -> None:
        self._options = options
        filled = [sum(not is_empty(value) for value in record.values()) for record in records]
        usual = median(filled)  # a row with far fewer cells has totals, units or a note
        records = [record for record, cells in zip(records, filled, strict=True) if 2 * cells >= usual]
        self._rows = list(map(flattened, records))
        keys = Counter(key for row in self._rows for key in row if isinstance(key, str))
        self._columns = {key: _Column(key, self._rows) for key, _ in keys.most_common(_MOST_COLUMNS)}
        self._own = [guess_columns(tuple(record), options.text_column) for record in records]
        self._named = guess_columns(
            tuple(dict.fromkeys(key for record in records for key in record)), options.text_column
        )
        self._words = frozenset().union(*(column.words for column in self._columns.values()))
        self._taken = {*self._named.text, *self._named.lang, *self._named.no_fields}
        self.doubts: list[str] = []

    def findings(self, needs_a_time: bool = False) -> Findings | None:
        """What the values show, or None if no column is a text. Raises TkrError if two could be.

        With `needs_a_time`, prose under an unknown name is a post only if it has a time.
        """
        texts = [] if self._options.text_column else self._best(self._text_score)
        if not texts and not self._named.text:
            return None
        self._taken.update(column.key for column in texts)
        time, clock = self._time()
        self._is_dated = bool(time or any(self._named_times))
        if texts and not self._named.text and not self._is_dated:
            is_named = not texts[0].words.isdisjoint(_TEXT)
            if needs_a_time or not (is_named or (len(self._rows) > 1 and texts[0].words.isdisjoint(_TITLE))):
                return None
        text = self._one_text(texts)
        self._texts = self._columns[text].cells if text else self._named_cells("text")
        self._times = [as_time(cell) for cell in self._columns[time].cells] if time else self._named_times
        address = self._address()
        author, id = self._author(address), self._id(address)
        ids = self._columns[id].cells if id else self._named_cells("id")
        return Findings(
            text,
            id,
            author,
            time,
            clock,
            self._parent(ids),
            address.key if address else None,
            None if any(ids) else self._numbering(),
            has_tweets=bool(id) and self._are_tweets(ids, address),
            has_one_chat=self._replies_cross_chats(ids),
        )

    def _best(self, score: Callable[[_Column], Any]) -> list[_Column]:
        """The columns with the highest score, without those that only repeat another."""
        free = (column for key, column in self._columns.items() if key not in self._taken)
        scored = [(own, column) for column in free if (own := score(column))]
        highest = max((own for own, _ in scored), default=None)
        best = {tuple(column.cells): column for own, column in reversed(scored) if own == highest}
        return [column for _, column in scored if column in best.values()]

    def _choice(self, part: str, score: Callable[[_Column], Any]) -> str | None:
        if len(best := self._best(score)) > 1:
            flag = "name it `parent_id`" if part == "parent" else f"choose with --{part}-column"
            self.doubts.append(f"{_both(best)} could each be the {part}, so neither is taken; {flag}")
        elif best:
            self._taken.add(best[0].key)
            return best[0].key
        return None

    def _named_cells(self, part: str) -> list[str]:
        keys = (by_name.key_of(part, row, own) for row, own in zip(self._rows, self._own, strict=True))
        values = (key and account_name(row[key]) for row, key in zip(self._rows, keys, strict=True))
        return [_plain(bare_id(value) or "") for value in values]

    # The text

    @cached_property
    def _least_text_score(self) -> int:
        """How well a column must fit to be the text. A column named `post` may hold a link or a kind."""
        named = [self._columns[key] for key in self._named.text if key in self._columns]
        if not self._named.text:
            return 1 if self._words.isdisjoint(_ERROR_MARKS) and not self._is_error() else 9
        if by_name.is_surely_text(self._named.text[0]) or any(column.is_prose for column in named):
            return 9
        if all(column.mostly(lambda cell: cell.isdigit() or cell.startswith("http")) for column in named):
            return 2
        return 3 if len(self._rows) >= _FEWEST_ROWS and all(each.variety < 0.5 for each in named) else 9

    def _is_error(self) -> bool:
        return any(plain_name(key) in ("message", "detail") for key in self._columns)

    def _text_score(self, column: _Column) -> tuple[int, int] | None:
        words = column.words
        if self._least_text_score > 3 or words & _NO_TEXT or words & _AN_ID:
            return None
        if words & _TITLE and not self._words.isdisjoint(_PROFILE_MARKS) and self._words.isdisjoint(_POST):
            return None  # a list of accounts
        is_named = words & _TEXT and words <= _TEXT | _WHOLE | _DERIVED
        is_short_text = is_named and column.is_filled and column.variety > 0.5 and column.mean_words > 1
        if not (column.is_prose or is_short_text):
            return None
        fit = 1 if words & _TITLE else 3 if words & _TEXT else 2
        form = bool(words & _WHOLE) - bool(words & _DERIVED - {"snippet"}) - ("snippet" in words)
        return (fit, form) if fit >= self._least_text_score else None

    def _one_text(self, best: list[_Column]) -> str | None:
        """The longest of the texts, if no other is nearly as long."""
        longest = max((column.mean_words for column in best), default=0)
        if len(rivals := [column for column in best if column.mean_words >= longest / 2]) > 1:
            raise TkrError(f"{_both(rivals)} could each be the text; choose with --text-column")
        return rivals[0].key if rivals else None

    # The time

    @cached_property
    def _named_times(self) -> list[str | None]:
        values = (by_name.time_in(row, own) for row, own in zip(self._rows, self._own, strict=True))
        return [as_time(value) for value in values]

    def _time(self) -> tuple[str | None, str | None]:
        """The keys of the date and, if that has no time of day, of the hour."""
        if self._options.time_column:
            return None, None
        key = None if any(self._named_times) else self._choice("time", self._time_score)
        if key:
            are_days = not self._columns[key].mostly(lambda cell: ":" in cell or _EPOCH.fullmatch(cell), 0.2)
        else:
            are_days = {time[10:] for time in self._named_times if time} == {"T00:00:00Z"}
        clocks = self._best(self._is_clock) if are_days else []
        self._taken.update(self._named.time)
        return key, clocks[0].key if len(clocks) == 1 else None

    def _time_score(self, column: _Column) -> tuple[bool, bool, bool, bool] | None:
        words, values = column.words, column.values
        if any(word.startswith(_NO_TIME) for word in words) or words & _AN_ID or not column.is_filled:
            return None
        is_spelled = column.mostly(_is_date)
        if not is_spelled and not (len(set(values)) > 1 and column.mostly(_EPOCH.fullmatch, 1)):
            return None
        has_hour = not is_spelled or column.mostly(lambda cell: ":" in cell and "00:00:00" not in cell, 0.5)
        is_of_a_post = bool(words & _POST) or not words.isdisjoint({"created", "published", "posted"})
        if not is_of_a_post and len(values) >= _FEWEST_ROWS and len(set(values)) == 1 and has_hour:
            return None  # when the file was made
        if not is_of_a_post and not has_hour and "date" in words and len(words) > 1:
            return None  # the date of a flight, or of a delivery
        return is_of_a_post, is_spelled, has_hour, not words.isdisjoint({"utc", "gmt"})

    def _is_clock(self, column: _Column) -> bool:
        is_other = any(word.startswith((*_NO_TIME, "dur", "len")) for word in column.words)
        is_qualified = "time" in column.words and not column.words <= _POST | {"time", "of", "day"}
        return not (is_other or is_qualified) and column.is_filled and column.mostly(_CLOCK.fullmatch)

    # The author and the id

    def _address(self) -> _Column | None:
        """The column with each tweet's own address."""

        def score(column: _Column) -> bool:
            is_own = column.words.isdisjoint(_OTHER_POST | {"urls", "links", "expanded", "media", "source"})
            return (
                is_own
                and column.mostly(lambda cell: tweet_at(cell)[0])
                and len(column.values) > _MOST * len(self._rows)
                and column.names_one(self._texts)
            )

        best = self._best(score)
        return best[0] if len(best) == 1 else None

    def _author(self, address: _Column | None) -> str | None:
        named = self._named_cells("author")
        if self._options.author_column or any(cell and not cell.isdigit() for cell in named):
            return None
        handles = [tweet_at(cell)[1] for cell in address.cells] if address else []

        def score(column: _Column) -> tuple[int, bool] | None:
            if any(handles) and column.agrees_with(handles):
                return 4, False
            fit = self._author_fit(column) if column.is_filled and column.mostly(_A_NAME.fullmatch) else 0
            is_better = fit > (2 if any(handles) else 1 if any(named) else 0)
            return (fit, column.mostly(_HANDLE.fullmatch)) if is_better else None

        key = self._choice("author", score)
        return key or (address.key if address and any(handles) and not any(named) else None)

    def _author_fit(self, column: _Column) -> int:
        """3 for a name that speaks of a person, 2 for a bare "name" or for "@ada", and 1 for rare words."""
        words, last = column.words, name_words(_REMARK.sub("", column.key).rpartition(".")[2])
        if words & _NO_AUTHOR or {value.lower() for value in column.values} <= {"true", "false", "yes", "no"}:
            return 0
        if (words & _PERSON and last <= _PERSON | _OF_A_NAME | _POST) or plain_name(column.key) == "vertex1":
            return 3
        if len(set(column.values)) < 2 or self._is_in_own_text(column) or words & _PERSON:
            return 0
        if (words and words <= _OF_A_NAME) or column.mostly(lambda cell: cell[0] == "@" and " " not in cell):
            return 2
        is_varied = len(set(column.values)) >= max(_FEWEST_ROWS, len(self._rows) / 5)
        if not (self._is_dated and is_varied) or column.mostly(_is_date) or self._is_code(column):
            return 0
        are_handles = column.mostly(lambda cell: _HANDLE.fullmatch(cell) and not cell.istitle(), 0.6)
        are_people = column.mostly(lambda cell: cell.istitle() and cell.count(" ") in (1, 2), 0.6)
        return int((are_handles or are_people) and column.mostly(_is_rare_word, 0.7))

    def _is_in_own_text(self, column: _Column) -> bool:
        pairs = zip(column.cells, self._texts, strict=True)
        return 2 * sum(cell.lower() in text.lower() for cell, text in pairs if cell) > len(column.values)

    def _is_code(self, column: _Column) -> bool:
        lengths = set(map(len, column.values))
        return max(lengths) - min(lengths) <= 1 and column.mostly(_CODE.fullmatch)

    def _id(self, address: _Column | None) -> str | None:
        """The key of the id, if names give none, a row's number, or the id of what was commented on."""
        named = _Column("id", [{"id": cell} for cell in self._named_cells("id")])
        is_row_number = named.mostly(lambda cell: cell.isdigit() and len(cell) < 10)
        is_shared = bool(named.values) and not named.names_one(self._texts)
        if self._options.id_column or (named.values and not (is_row_number or is_shared)):
            return None
        if is_row_number and not is_shared and self._named_parents() & set(named.values):
            return None
        tweets = [tweet_at(cell)[0] for cell in address.cells] if address else []
        whole = list(zip(self._texts, self._times, strict=True))

        def score(column: _Column) -> int:
            if column.key in self._named.id or len(column.values) < len(self._rows) * _MOST:
                return 0
            if any(tweets) and column.agrees_with(tweets):
                return 4
            if column.words & _NO_ID or not column.names_one(whole):
                return 0
            is_long = column.mostly(_LONG_NUMBER.fullmatch, 1)
            if is_long and self._platform(column.cells):
                return 3
            if (
                column.words & _AN_ID
                and column.words <= _OF_AN_ID
                and column.mostly(lambda cell: " " not in cell)
            ):
                return 2 * (is_long or not named.values or is_shared)
            is_unique = len(self._rows) >= _FEWEST_ROWS and column.variety == 1 and self._is_dated
            is_unnamed = column.words.isdisjoint(_AN_ID | _NO_AUTHOR) and not any(tweets)
            return int(is_unique and is_unnamed and (is_long or (not named.values and self._is_code(column))))

        return self._choice("id", score) or (address.key if address else None)

    def _platform(self, ids: Sequence[str]) -> str | None:
        """The platform whose ids tell the times that these rows have."""
        [(platform, rows)] = Counter(map(platform_by_time, ids, self._times)).most_common(1)
        return platform if rows > _MOST * len(ids) else None

    def _are_tweets(self, ids: Sequence[str], address: _Column | None) -> bool:
        return bool(address or self._words & {"tweet", "twitter"} or self._platform(ids))

    # The parent

    def _named_parents(self) -> set[str]:
        keys = (conversation_columns(tuple(self._columns)) or NO_COLUMNS).parent
        return {value for key in keys for value in self._columns[key].values}

    def _parent(self, ids: Sequence[str]) -> str | None:
        """The key whose values are other rows' ids. Short ones must all be earlier rows', as likes may be."""
        places = {id: at for at, id in reversed(list(enumerate(ids))) if id}
        named = (conversation_columns(tuple(self._columns)) or NO_COLUMNS).parent
        if len(places) < 2 or (named and "0" not in places and all("id" in name_words(key) for key in named)):
            return None
        none = ("", "-1", "root", *["0"] * ("0" not in places or not all(map(str.isdigit, places))))

        def score(column: _Column) -> bool:
            if (column.key not in named) if named else (column.words & _NO_PARENT or not column.key.strip()):
                return False
            cells = column.cells
            pairs = [(places.get(cell), at) for at, cell in enumerate(cells) if cell not in none]
            found = [(parent, at) for parent, at in pairs if parent is not None]
            if not found or any(ids[parent] == ids[at] for parent, at in found):
                return False
            if named or all(len(ids[parent]) > 5 or not ids[parent].isdigit() for parent, _ in found):
                return 5 * len(found) >= len(pairs)
            is_sparse = len(found) == len(pairs) > 1 and "" in cells
            return is_sparse and all(parent < at for parent, at in found)

        return (
            next((column.key for column in self._best(score)), None)
            if named
            else self._choice("parent", score)
        )

    def _numbering(self) -> tuple[str, str] | None:
        unnamed = [column for key, column in self._columns.items() if not key.strip()]
        replies = next((each for each in unnamed if each.mostly(_REPLY_NUMBER.fullmatch, 1)), None)
        comments = next((each for each in unnamed if each.mostly(str.isdigit, 1)), None)
        return (comments.key, replies.key) if comments and replies else None

    def _replies_cross_chats(self, ids: Sequence[str]) -> bool:
        """Whether ids run through the whole table, so that a `channel` is no more than a field."""
        named = conversation_columns(tuple(self._columns)) or NO_COLUMNS
        if not (named.chat and named.parent) or len(set(ids)) < len(ids):
            return False
        chats, parents = self._columns[named.chat[0]].cells, self._columns[named.parent[0]].cells
        chat_of = dict(zip(ids, chats, strict=True))
        return any(chat_of.get(parent, chat) != chat for parent, chat in zip(parents, chats, strict=True))


def _both(columns: Iterable[_Column]) -> str:
    return " and ".join(repr(column.key) for column in columns)


def holds_posts(rows: Sequence[Mapping[str, Any]], needs_a_time: bool) -> bool:
    """Whether a table with no known name for its text has one, or several."""
    try:
        return Survey(rows, ReadOptions()).findings(needs_a_time) is not None
    except TkrError:
        return True


def with_findings(record: dict[str, Any], named: Columns, found: Findings) -> tuple[dict[str, Any], Columns]:
    """A record and its columns, as the values of its file correct them."""
    if any(key not in record for key in found.keys):
        flat = flattened(record)
        record = record | {key: flat[key] for key in found.keys if key in flat}
    changes: dict[str, Any] = {}
    if found.address in record:
        id, author = tweet_at(as_id(record[str(found.address)]))
        given = {
            part: value
            for part, value in (("id", id), ("author", author))
            if getattr(found, part) == found.address
        }
        record = record | {f"the {part} in {found.address}": value for part, value in given.items()}
        found = found._replace(**{part: f"the {part} in {found.address}" for part in given})  # type: ignore[arg-type]
    if found.numbering and all(key in record for key in found.numbering):
        comment, reply = (_plain(record[key]) for key in found.numbering)
        record = record | {_NUMBER: reply or comment, _COMMENTS_NUMBER: reply.partition("-")[0]}
        found = found._replace(id=_NUMBER, parent=_COMMENTS_NUMBER)
    if found.numbering:
        changes["no_fields"] = named.no_fields | {_COMMENTS_NUMBER}
    if found.text in record:
        changes |= {"text": (found.text,), "are_rivals": False}
    if found.id in record:
        changes |= {"id": (found.id, *named.id), "tweet_id": (), "may_be_tweets": found.has_tweets}
    if found.author in record:
        changes["author"] = (found.author, *named.author)
    if found.time in record:
        changes |= {"time": (found.time,), "any_time": (), "is_time_chosen": True}
    if found.clock in record:
        changes["time_of_day"] = (found.clock,)
    if found.parent in record:
        known = named.conversation or NO_COLUMNS
        parents = known.parent if found.parent in known.parent else (str(found.parent),)
        changes["conversation"] = known._replace(parent=parents, sure_parent=found.parent)
    if found.has_one_chat and (known_now := changes.get("conversation", named.conversation)):
        changes["conversation"] = known_now._replace(chat=())
    return record, named._replace(**changes) if changes else named
