"""Answers that are counts of posts. Each says what was counted, and gives the command that repeats it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tkr_search.answering.conditions import Subject, SubjectFinder
from tkr_search.answering.dates import named_dates
from tkr_search.answering.intent import CONDITIONS, EXCLUDING, SUBJECTS, Intent, Part
from tkr_search.answering.results import SourcedAnswer
from tkr_search.concepts.counts import TIMES, Count, Tally, tally
from tkr_search.indexing.stores.protocol import Store
from tkr_search.indexing.text.cleanup import fold
from tkr_search.selection import collected_notes, resolve
from tkr_search.wording import counted

_VALUES_KEPT, _VALUES_SAID = 20, 5
_LEAST_CHANCE = 0.6
_ROLES_OF_SIDES = {"author": "author", "language": "language", **dict.fromkeys(TIMES, "time")}
_MAY_MEAN_ELSE = "The question may mean something else, so check what was counted."
_ONLY_WORDS = "That counts posts by their words, not people or opinions."
_BY_A_SAMPLE = "To measure that, label a `tkr sample` and give it to `tkr estimate`."


def _share(part: float, whole: float) -> str:
    return f" ({part / whole:.1%})" if whole else ""


def _of_whole(posts: int, whole: Subject, size: int) -> str:
    return f", of {whole.in_words(size)}{_share(posts, size)}"


def _amount(count: Count) -> float:
    return count.posts if count.sum is None else count.sum


def _with_amounts(counts: Sequence[Count]) -> str:
    return "; ".join(f"{each.value} {_amount(each):,}" for each in counts)


def _grouped_in_words(found: Tally, subject: Subject, wants: str) -> str:
    """What a count by one thing shows, such as which value has the most posts."""
    posts, by = (
        subject.in_words(found.posts),
        f"{found.by} ({found.timezone})" if found.is_by_time else found.by,
    )
    if not found.counts:
        return f"No {found.by} is known for any of the {posts}."
    ranked = sorted(found.counts, key=_amount, reverse=wants != "least")
    first, what = ranked[0], f"sum of {found.sum_of}" if found.sum_of else "posts"
    if wants == "distinct":
        said = f"There are {counted(found.values, 'different value')} of {by} among the {posts}."
    elif wants in ("most", "least"):
        level = [str(each.value) for each in ranked if _amount(each) == _amount(first)]
        names = ", ".join(level[:_VALUES_SAID]) + " and others" * (len(level) > _VALUES_SAID)
        extreme = {"most": ("most", "largest"), "least": ("fewest", "smallest")}[wants][bool(found.sum_of)]
        amount = (
            f"{first.sum:,}, among"
            if found.sum_of
            else f"{first.posts:,}{_share(first.posts, found.posts)} of"
        )
        have = "each have" if level[1:] else "has"
        said = f"By {by}, {names} {have} the {extreme} {what}: {amount} the {posts}."
        if following := ranked[len(level) : _VALUES_SAID]:
            said += f" Then come {_with_amounts(following)}."
    else:
        more = f"; and {found.values - _VALUES_SAID:,} more" * (found.values > _VALUES_SAID)
        summed = f", as the {what}" * bool(found.sum_of)
        order = ", the largest first" * bool(more and found.is_by_time)
        shown = ranked[:_VALUES_SAID] if more else found.counts
        said = f"The {posts}, by {by}{summed}{order}: {_with_amounts(shown)}{more}."
    return said + f" Posts with no {found.by}: {found.missing:,}." * bool(found.missing)


class _Side(NamedTuple):
    """One of several things that are counted apart. With a `whole`, its share of that is wanted."""

    name: str
    subject: Subject
    whole: Subject | None = None


class _Counter:
    """Makes the counts for one question, and keeps them and their commands and their caveats."""

    def __init__(self, store: Store, sum_of: str | None) -> None:
        self._store, self._sum_of = store, sum_of
        self.counts: list[Count] = []
        self.commands: list[str] = []
        self.notes: list[str] = []

    def count(self, subject: Subject, by: str = "all", limit: int | None = None) -> Tally:
        selection = resolve(self._store, subject.conditions)
        with collected_notes() as notes:
            found = tally(self._store, selection, by, limit, self._sum_of)
        self.notes += notes
        options = ["--sum", self._sum_of] if self._sum_of else []
        options += ["-n", str(limit)] if found.values > len(found.counts) else []
        self.commands.append(subject.command(self._store, "count", "--by", by, *options))
        self.counts += found.counts
        return found

    def total(self, subject: Subject, whole: Subject) -> str:
        found = self.count(subject)
        if found.sum_of:
            return f"The sum of {found.sum_of} is {found.sum:,} over the {subject.in_words(found.posts)}."
        said = f"There {'is' if found.posts == 1 else 'are'} {subject.in_words(found.posts)}"
        if whole.conditions == subject.conditions:
            return f"{said}."
        return f"{said}{_of_whole(found.posts, whole, self._size(whole))}."

    def _size(self, subject: Subject) -> int:
        return self._store.size(resolve(self._store, subject.conditions)).posts

    def compared(self, sides: Sequence[_Side]) -> str:
        said, counts = [], list[Count]()
        for side in sides:
            found = self.count(side.subject)
            of = self.count(side.whole).posts if side.whole else found.posts
            counts += [replace(each, value=side.name, share=each.posts / (of or 1)) for each in found.counts]
            summed = f", whose sum of {found.sum_of} is {found.sum or 0:,}" * bool(found.sum_of)
            share = _of_whole(found.posts, side.whole, of) if side.whole else ""
            said.append(f"{side.subject.in_words(found.posts)}{share}{summed}")
        self.counts = counts
        return f"There are {'; and '.join(said)}."

    def together(self, sides: Sequence[_Side], whole: Subject) -> str:
        """The sides, which share no post, and their total."""
        said, posts = self.compared(sides), sum(each.posts for each in self.counts)
        summed = f" Their sum of {self._sum_of} is {sum(map(_amount, self.counts)):,}." * bool(self._sum_of)
        return f"{said} Together they are {posts:,}{_of_whole(posts, whole, self._size(whole))}.{summed}"

    def shares(self, subject: Subject, whole: Subject, by: str) -> str:
        """For each value, the share of its posts in the `whole` that are the subject's."""
        part, every = self.count(subject, by), self.count(whole, by)
        own = {fold(str(each.value)): each.posts for each in part.counts}
        sizes = [(each, own.get(fold(str(each.value)), 0)) for each in every.counts if each.posts]
        sizes.sort(key=lambda pair: -pair[1] / pair[0].posts)
        self.counts = [Count(each.value, posts, posts / each.posts) for each, posts in sizes]
        if not sizes:
            return _grouped_in_words(every, whole, "each")
        said = [
            f"{each.value} {posts:,} of {each.posts:,}{_share(posts, each.posts)}" for each, posts in sizes
        ]
        if (others := len(said) - _VALUES_SAID - 1) > 0:
            said[_VALUES_SAID:-1] = [f"{others:,} more"]
        posts = subject.in_words(part.posts)
        return f"The {posts}, as a share of each {every.by}'s, the largest first: {'; '.join(said)}."

    def grouped(self, subject: Subject, by: str, wants: str) -> str:
        limit = None if by in TIMES or wants == "least" else _VALUES_KEPT
        return _grouped_in_words(self.count(subject, by, limit), subject, wants)


def _whole_of_a_share(asked: Intent) -> list[Part]:
    """The parts that select the whole, of which the others select a share."""
    kinds = filter(None, (asked.having("label", "unlike"), asked.having(*SUBJECTS)))
    own = max(kinds, key=lambda parts: asked.parts.index(parts[-1]), default=None)  # "of these are those"
    if asked.having("side") and not own:
        return asked.having(*CONDITIONS)
    if asked.having("base") or not own:
        return asked.having("base", *(("author", "language", "time") if own else ()))
    return [each for each in asked.having(*CONDITIONS) if each not in own]


def _not_a_count(asked: Intent, subject: Subject, store: Store, sum_of: str | None) -> SourcedAnswer:
    if asked.by == "post" and sum_of:
        said = f"That asks for a post, not a count. The command lists posts by {sum_of}, the largest first."
        command = subject.command(store, "search", "--sort", sum_of)
    else:
        said = "That cannot be turned into a count of posts. The command exports them, to work it out from."
        command = subject.command(store, "export")
    return SourcedAnswer(said, 0.0, [], False, "counts", command=command)


def _in_one_year(parts: Sequence[Part]) -> list[Part]:
    """In "March or April 2024", the year is that of both."""
    dates = [next(iter(named_dates(each.text)), None) for each in parts]
    year = next((bounds[0][:4] for each in dates if each and each.has_year and (bounds := each.bounds())), "")
    return [
        part._replace(text=f"{part.text} {year}") if year and date and not date.has_year else part
        for part, date in zip(parts, dates, strict=True)
    ]


def _sides(asked: Intent, subject: Subject, whole: Subject, finder: SubjectFinder) -> list[_Side]:
    """What is compared. A question's `by` tells whether those are authors, languages or times."""
    sides, parts = [], asked.having("side")
    for each, spelled in zip(parts, _in_one_year(parts) if asked.by in TIMES else parts, strict=True):
        part = spelled._replace(role=_ROLES_OF_SIDES.get(asked.by, each.role))
        own_whole = finder.subject(whole, [part]) if whole.conditions != subject.conditions else whole
        share_of = own_whole if asked.wants == "share" else None
        sides.append(_Side(each.text, finder.subject(subject, [part]), share_of))
    return sides


def _lacks_group(asked: Intent, by: str | None, subject: Subject, sides: Sequence[_Side]) -> bool:
    """Whether the question groups the posts by something, and the count does not."""
    if not sides:
        return not by and (asked.by == "field" or asked.wants not in ("number", "share"))
    are_values = any(
        each.subject.conditions.get("where") != subject.conditions.get("where") for each in sides
    )
    return asked.wants == "distinct" or (
        are_values if by in _ROLES_OF_SIDES else bool(by) and asked.wants == "each"
    )


def _nearest(said: str, unread: Sequence[Part]) -> str:
    named = (f'"{"not " * (each.role in EXCLUDING)}{each.text}"' for each in unread)
    words = " or ".join(dict.fromkeys(named)) or "what it groups by"
    advice = f" {_BY_A_SAMPLE}" * any(each.role == "label" for each in unread)
    return (
        f"That cannot be counted: no field or condition stands for {words}. The nearest count: {said}{advice}"
    )


def count_answer(asked: Intent, within: Subject, finder: SubjectFinder) -> SourcedAnswer:
    """The count that was asked for. Its score is the chance that the question was read rightly.

    If a part of the question cannot be counted, the answer says so, gives the nearest count, and scores 0.
    """
    asked = replace(asked, parts=finder.with_other_values(asked.parts))
    parts, of_whole = asked.having(*CONDITIONS), _whole_of_a_share(asked) if asked.wants == "share" else []
    is_total = asked.by == "none" and not asked.having("side")
    either = finder.either_value([each for each in parts if each not in of_whole]) if is_total else []
    parts = [each for each in parts if each not in either]
    subject = finder.subject(within, parts)
    named = {
        each: finder.field(each.text, of_numbers=each.role == "sum") for each in asked.having("field", "sum")
    }
    sum_of = next((name for each, name in named.items() if each.role == "sum"), None)
    groups = [name for each, name in named.items() if each.role == "field" and name]
    if asked.by in ("post", "other"):
        return _not_a_count(asked, subject, finder.store, sum_of)
    counter, whole = _Counter(finder.store, sum_of), finder.subject(within, of_whole)
    fields = [f"fields.{name}" if name in Tally.BUILT_IN else name for name in groups]
    by = asked.by if asked.by in Tally.BUILT_IN else next(iter(fields), None)
    sides = _sides(asked, subject, whole, finder)
    if either:
        sides = [_Side(each.text, finder.subject(subject, [each._replace(role="label")])) for each in either]
        said = counter.together(sides, whole)
    elif sides:
        said = counter.compared(sides)
    elif by and asked.wants == "share" and whole.conditions != subject.conditions and not sum_of:
        said = counter.shares(subject, whole, by)
    elif by:
        said = counter.grouped(subject, by, asked.wants)
    else:
        said = counter.total(subject, whole)
    subjects = [subject, *(each.subject for each in sides)]
    unread = [each for own in subjects for each in own.unread]
    unread += asked.having("side") * (len(sides) == 1)  # what it is compared with was missed
    unread += [each for each, name in named.items() if not name or each.role == "or"]
    unread += finder.either_value(parts)
    said = " ".join([said, *dict.fromkeys(counter.notes)])
    said += f" {_ONLY_WORDS}" * any(each.sought for each in subjects)
    score = round(asked.chance, 4)
    if unread or _lacks_group(asked, by, subject, sides):
        said, score = _nearest(said, unread), 0.0
    elif score < _LEAST_CHANCE:
        said = f"{_MAY_MEAN_ELSE} {said}"
    command = " && ".join(dict.fromkeys(counter.commands))
    return SourcedAnswer(
        said, score, [], score >= _LEAST_CHANCE, "counts", counts=counter.counts, command=command
    )
