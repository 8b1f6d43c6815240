"""What kind of answer a question wants, and about what time, as far as its English wording shows."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.statements import is_figure, plain_words
from tkr_search.selection import BadSelection, select

AnswerType = Literal["number", "time", "name", "thing", "any"]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|ember|ober)?\b\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_IN_A_YEAR = rf"{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY})?"
_DATE = rf"{_YEAR}-\d\d(?:-\d\d)?|(?:(?:{_IN_A_YEAR}),? |\d\d?[/.]\d\d?[/.])?{_YEAR}"
_AS_OF_ANYTHING = re.compile(rf"\bas of (?!now|today)(?:the )?({_IN_A_YEAR}|[^\s,?]+)", re.I)
_DATED = re.compile(
    rf"(?P<as_of>\b(?:as (?:of|at)|by|until|up to) (?:the end of )?)?\b(?P<date>{_DATE})\b(?![-,.]?\d)", re.I
)
_AUXILIARIES = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should"
_YES_OR_NO = re.compile(
    rf"^(?:[^,?]*, )?(?P<verb>{_AUXILIARIES})(?:n['’]t)? (?!you )(?P<rest>.*)",
    re.I,
)
_ASKING_WORD = re.compile(r"\b(?:who|whom|whose|what|which|where|when|why|how)\b", re.I)
# These open as a yes-or-no question does: "Does anyone know who won?", "Will Smith is married to whom?"
_ONLY_SEEMS_YES_OR_NO = re.compile(
    r"\b(?:(?:any|some)(?:one|body)|we|it) (?:\w+ )?(?:kn[eo]wn?|sa(?:y|id)|tell me|heard?|clear) "
    rf"{_ASKING_WORD.pattern}"
    r"|\b(?:(?:in|on|at|to|for|from|with|by) (?:which|what)(?: \w+){1,2}|whom?|what)\W*$",
    re.I,
)
_MEASURES = (
    "toll|number|count|figure|total|amount|share|percent(?:age)?|magnitude|score|rate|price|age|reading"
)
_TYPES: dict[AnswerType, re.Pattern[str]] = {
    "number": re.compile(
        rf"how (?:many|much|old|far|fast|high|tall|deep)\b|what (?:\S+ ){{0,5}}?(?:{_MEASURES})\b", re.I
    ),
    "time": re.compile(
        r"when\b|(?:what|which) (?:(?:is|was) the (?:\w+ ){0,2})?(?:time|day|date|month|year|night)\b", re.I
    ),
    "name": re.compile(r"who|where", re.I),
    "thing": re.compile(
        r"which\b(?! (?:\S+ )?(?:round|number|place|floor|season|episode|line|route|highway)\b)", re.I
    ),
}
_GROUPS = "cast|crew|line-?up|members|panel"
_PLURAL = r"(?!(?:was|does|has|series|species)\b)(?:[\w-]+[^\Wsui]s|people|children|men|women)"
_SEVERAL = re.compile(
    rf"^(?:list|name) |\bwh(?:o|at) (?:are|were) the\b|\bwho\b.*\b(?:in|for|on) the (?:\w+ )?(?:{_GROUPS})\b"
    rf"|\b(?:which|what) {_PLURAL} (?!(?:is|was|has|does|the|a|an|this|his|her|when|if|to)\b)"
    # In "Which firm makes toys?", the word in -s is a verb.
    rf"|\b(?:which|what) (?:(?!(?:is|was|did|does|has|of|the|on|in|at|for)\b)[\w-]+ ){{1,2}}{_PLURAL} "
    r"(?:are|were|do|did|have|had|will|got|won|took|\w+ed)\b",
    re.I,
)
_LATEST = re.compile(
    r"\b(?:latest|final|current(?:ly)?|most recent|so far|now|in the end|eventually)\b", re.I
)
_COUNTING = re.compile(r"\b(?:how many|toll|number of|count|total)\b", re.I)
_RECORD = re.compile(r"\b(?:record(?!\W*$| of| for)|highest|peak|maximum)\b", re.I)
_TIME_WORDS = re.compile(
    rf"\d|{_MONTH}|\b(?:\w+day|mon|tues?|wed|thu(?:rs)?|fri|sat|sun|tonight|tomorrow|noon|midnight|morning|afternoon"
    r"|evening|night|dawn|dusk|weekend|week|month|year|hour|minute|spring|summer|autumn|fall|winter|christmas|easter"
    r"|thanksgiving|halloween|now|soon|ago|after|before|during|when|while|until)s?\b",
    re.I,
)


@dataclass(frozen=True)
class Intent:
    """`subject` is the question without its dates, which posts seldom spell out. `period` is the time that
    they name, and `as_of` the end of one that the answer must not come after. `as_of_words` has such a
    date if it lacks a year or cannot be read. `counts` is true of "how many" and the like, whose answers may
    grow."""

    subject: str
    answer_type: AnswerType
    yes_or_no: bool
    several: bool
    latest: bool
    counts: bool
    record: bool
    period: Selection | None
    as_of: str | None
    as_of_words: str | None

    def fits(self, answer: str) -> bool:
        """Whether the answer is of the type asked for: "Flooding" is no time, and "9" no neighbourhood."""
        figures = list(map(is_figure, plain_words(answer)))
        match self.answer_type:
            case "number":
                return any(figures) or bool(
                    re.search(r"\b(?:dozen|hundred|thousand|million)s?\b", answer, re.I)
                )
            case "time":
                return bool(_TIME_WORDS.search(answer))
            case "name" | "thing":
                return not all(figures)
        return True


def _period(date: str) -> Selection | None:
    try:
        last = select(until=date).until or ""
        first = select(since=date).since if re.search(r"\b\d\d?(?:\b|st|nd|rd|th)", date) else None
    except BadSelection:
        return None
    start = f"{last[:4]}-01" if date.isdigit() else last[:7]
    return Selection(since=first or f"{start}-01T00:00:00Z", until=last)


def as_of_near(words: str, time: str) -> str | None:
    """The end of a day or month, in the year that puts it nearest to the time."""
    if not re.fullmatch(_IN_A_YEAR, words, re.I):
        return None
    year = int(time[:4])
    periods = filter(None, (_period(f"{words} {each}") for each in (year - 1, year, year + 1)))
    return min(
        (each.until for each in periods if each.until),
        key=lambda end: abs(datetime.fromisoformat(end) - datetime.fromisoformat(time)),
        default=None,
    )


def _is_yes_or_no(question: str) -> bool:
    opening, asking = _YES_OR_NO.match(question), _ASKING_WORD.search(question)
    if not opening or _ONLY_SEEMS_YES_OR_NO.search(question):
        return False
    return not asking or asking.start() >= opening.start("rest")


def intent_of(question: str) -> Intent:
    dates = [(found, period) for found in _DATED.finditer(question) if (period := _period(found["date"]))]
    as_of = next((period.until for found, period in dates if found["as_of"]), None)
    asking = _ASKING_WORD.search(question)
    rest = question[asking.start() :] if asking else ""
    is_yes_or_no = _is_yes_or_no(question)
    vague = None if as_of else _AS_OF_ANYTHING.search(question)
    undated = _DATED.sub("", question.replace(vague[0], "") if vague else question)
    answer_type: AnswerType = next((name for name, form in _TYPES.items() if form.match(rest)), "any")
    return Intent(
        subject=" ".join(_LATEST.sub("", undated).split()),
        answer_type="any" if is_yes_or_no else answer_type,
        yes_or_no=is_yes_or_no and " or " not in question.replace(" or not", ""),
        several=not is_yes_or_no
        and answer_type not in ("number", "time")
        and bool(_SEVERAL.search(question)),
        latest=bool(as_of or vague or _LATEST.search(question)),
        counts=answer_type == "number" and bool(_COUNTING.search(question)),
        record=answer_type == "number" and bool(_RECORD.search(question)),
        period=next((period for found, period in dates if not found["as_of"]), None),
        as_of=as_of,
        as_of_words=vague[1] if vague else None,
    )


def as_statement(question: str) -> str:
    """What a yes-or-no question asks to confirm: "Was the bridge closed?" gives "the bridge was closed"."""
    found = _YES_OR_NO.match(question)
    if not found:
        return question
    verb, rest = found["verb"].lower(), found["rest"].removesuffix("?").removesuffix(" or not").strip()
    predicate = re.search(r" (?=(?:[a-z]+(?:ed|ing|en)|an?|still|already|ever)\b)| (?=\S+$)", rest)
    if verb in ("do", "does", "did") or not predicate:
        return f"{rest}."
    return f"{rest[: predicate.start()]} {verb}{rest[predicate.start() :]}."
