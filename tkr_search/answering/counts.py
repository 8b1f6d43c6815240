"""Answers that are counts of posts. Each says what was counted, and gives the command that repeats it."""

from collections.abc import Sequence
from dataclasses import replace

from tkr_search.answering.conditions import Subject, SubjectFinder
from tkr_search.answering.intent import CONDITIONS, EXCLUDING, SUBJECTS, Intent, Part
from tkr_search.answering.results import SourcedAnswer
from tkr_search.concepts.counts import TIMES, Count, Tally, tally
from tkr_search.indexing.stores.protocol import Store
from tkr_search.indexing.text.cleanup import fold
from tkr_search.selection import collected_notes, resolve
from tkr_search.wording import counted

_VALUES_KEPT, _VALUES_SAID = 20, 5
_ONLY_WORDS = "That counts posts by their words, not people or opinions."
_BY_A_SAMPLE = "To measure that, label a `tkr sample` and give it to `tkr estimate`."


def _share(part: float, whole: float) -> str:
    return f" ({part / whole:.1%})" if whole else ""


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
    else:
        more = f"; and {found.values - _VALUES_SAID:,} more" * (found.values > _VALUES_SAID)
        summed = f", as the {what}" * bool(found.sum_of)
        said = f"The {posts}, by {by}{summed}: {_with_amounts(ranked[:_VALUES_SAID])}{more}."
    return said + f" Posts with no {found.by}: {found.missing:,}." * bool(found.missing)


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
        of = self._store.size(resolve(self._store, whole.conditions)).posts
        return f"{said}, of {whole.in_words(of)}{_share(found.posts, of)}."

    def compared(self, sides: Sequence[tuple[str, Subject]]) -> str:
        found = [(name, subject, self.count(subject)) for name, subject in sides]
        self.counts = [replace(count, value=name) for name, _, own in found for count in own.counts]
        said = (
            subject.in_words(own.posts)
            + f", whose sum of {own.sum_of} is {own.sum or 0:,}" * bool(own.sum_of)
            for _, subject, own in found
        )
        return f"There are {'; and '.join(said)}."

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


def count_answer(asked: Intent, within: Subject, finder: SubjectFinder) -> SourcedAnswer:
    """The count that was asked for.

    If a part of the question cannot be counted, the answer says so, gives the nearest count, and is not sure.
    """
    subject = finder.subject(within, asked.having(*CONDITIONS))
    named = {
        each: finder.field(each.text, of_numbers=each.role == "sum") for each in asked.having("field", "sum")
    }
    sum_of = next((name for each, name in named.items() if each.role == "sum"), None)
    groups = [name for each, name in named.items() if each.role == "field" and name]
    if asked.by in ("post", "other"):
        return _not_a_count(asked, subject, finder.store, sum_of)
    counter = _Counter(finder.store, sum_of)
    sides = [(each.text, finder.subject(subject, [each])) for each in asked.having("side")]
    fields = [f"fields.{name}" if name in Tally.BUILT_IN else name for name in groups]
    by = asked.by if asked.by in Tally.BUILT_IN else next(iter(fields), None)
    whole = finder.subject(within, _whole_of_a_share(asked) if asked.wants == "share" else ())
    if sides:
        said = counter.compared(sides)
    elif by and asked.wants == "share" and whole.conditions != subject.conditions and not sum_of:
        said = counter.shares(subject, whole, by)
    elif by:
        said = counter.grouped(subject, by, asked.wants)
    else:
        said = counter.total(subject, whole)
    subjects = [subject, *(own for _, own in sides)]
    unread = [each for own in subjects for each in own.unread]
    unread += asked.having("side") * (len(sides) == 1)  # what it is compared with was missed
    unread += [each for each, name in named.items() if not name]
    said = " ".join([said, *dict.fromkeys(counter.notes)])
    said += f" {_ONLY_WORDS}" * any(each.sought for each in subjects)
    lacks_group = (asked.by == "field" or asked.wants not in ("number", "share")) and not (by or sides)
    if unread or lacks_group:
        named_parts = (f'"{"not " * (each.role in EXCLUDING)}{each.text}"' for each in unread)
        words = " or ".join(dict.fromkeys(named_parts)) or "what it groups by"
        said = f"That cannot be counted: no field or condition stands for {words}. The nearest count: {said}"
        said += f" {_BY_A_SAMPLE}" * any(each.role == "label" for each in unread)
    sure = not (unread or lacks_group)
    command = " && ".join(counter.commands)
    return SourcedAnswer(said, float(sure), [], sure, "counts", counts=counter.counts, command=command)
