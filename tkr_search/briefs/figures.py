"""Key figures, such as the number of dead: the readers' answers, where several authors bear them out.

Posts compare an event with others, and give those others' tolls. So the questions go only to reports whose
wording other authors bear out, and a value counts only if a like report by someone else gives it too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy

from tkr_search.answering.examiner import Examiner
from tkr_search.answering.questions import Question
from tkr_search.answering.results import Evidence, SourcedAnswer
from tkr_search.briefs.brief import Figure, Reported
from tkr_search.briefs.reports import Reports, support
from tkr_search.indexing.stores.protocol import Selection, Words
from tkr_search.indexing.text.statements import first_number, is_figure, plain_words
from tkr_search.indexing.text.terms import word_terms
from tkr_search.reader.protocol import PostReader, Query

# What is counted, the question, and words that pick the reports worth reading for it.
_QUESTIONS = {
    "dead": ("How many people were killed?", "killed dead died dies death toll fatalities"),
    "injured": ("How many people were injured?", "injured injuries wounded hurt"),
    "missing": ("How many people are missing?", "missing unaccounted"),
    "evacuated": ("How many people were evacuated?", "evacuated evacuees flee fled"),
    "arrested": ("How many people were arrested?", "arrested detained"),
}
_MOST_QUESTIONS = 3
_FEWEST_REPORTS, _LEAST_SHARE = 3, 0.03  # of the reports with a figure, for a question to be asked
_SURE, _SHARE_OF_USUAL = 0.6, 0.25
_SAME_EVENT = 0.2  # a cosine
_WITNESSES, _MOST_VALUES = 4, 6


def _figures(text: str) -> list[str]:
    return list(filter(is_figure, plain_words(text)))


def _with_figures(reports: Reports) -> dict[int, list[str]]:
    """The figures of each borne-out report that has any. Replies mostly argue, and are left out."""
    texts = ((at, reports.texts[at]) for at in numpy.flatnonzero(reports.borne_out).tolist())
    return {
        at: own
        for at, text in texts
        if not text.post.reply_to and text.post.language in (None, "en") and (own := _figures(text.wording))
    }


def _on_subject(what: str, reports: Reports, figures: Mapping[int, list[str]]) -> dict[int, list[str]]:
    """Those of the reports that speak of what is counted."""
    words = set(word_terms(_QUESTIONS[what][1]))
    return {
        at: own for at, own in figures.items() if words.intersection(word_terms(reports.texts[at].wording))
    }


@dataclass(frozen=True)
class _Check:
    """Holds the answers to a `question` against other authors' reports, whose `figures` are by place."""

    question: str
    reports: Reports
    figures: Mapping[int, list[str]]
    reader: PostReader

    def _on_this_event(self, posts: Sequence[Evidence]) -> list[Evidence]:
        """Leaves out the posts that are borne out far less than is usual for the subject."""
        texts, borne_out = self.reports.texts, self.reports.borne_out
        least = _SHARE_OF_USUAL * numpy.median(borne_out[list(self.figures)])
        typical = {text.post.text for text, own in zip(texts, borne_out, strict=True) if own >= least}
        return [each for each in posts if each.text in typical]

    def _is_borne_out(self, figure: str, posts: Sequence[Evidence]) -> bool:
        """Whether the reader finds that answer in a like report, by another author and in other words."""
        reports, cited = self.reports, {each.text for each in posts}
        own = [at for at, text in enumerate(reports.texts) if text.post.text in cited]
        likeness = support(reports.cosines[own], reports.authors[own], reports.authors).max(axis=0, initial=0)
        others = [
            at for at, figures in self.figures.items() if likeness[at] > _SAME_EVENT and figure in figures
        ]
        others.sort(key=lambda at: -likeness[at])
        queries = [Query(self.question, reports.texts[at].wording) for at in others[:_WITNESSES]]
        return any(
            each.answerable >= _SURE and _figures(each.answer) == [figure]
            for each in self.reader.read(queries)
        )

    def _reported(self, answer: str, posts: Sequence[Evidence]) -> Reported | None:
        """The answer as a value, if it is one number and is borne out."""
        figures, number, posts = _figures(answer), first_number(answer), self._on_this_event(posts)
        if len(figures) != 1 or number <= 0 or not self._is_borne_out(figures[0], posts):
            return None
        first = min(posts, key=lambda each: each.created_at or "undated")
        last_time = max((each.created_at for each in posts if each.created_at), default=None)
        value = int(number) if number.is_integer() else number
        return Reported(value, len(posts), first.created_at, last_time, first.id or "", first.text)

    def values(self, best: SourcedAnswer) -> list[Reported]:
        """The values that the answer replaced and then its own; or none, if it is in doubt."""
        is_sure = best.sure and best.score >= _SURE and not best.conflicts
        if not (last := is_sure and self._reported(best.answer, best.posts)):
            return []
        kept: list[Reported] = []
        for each in [*(self._reported(claim.value, claim.posts) for claim in best.history[:-1]), last]:
            # A figure that halves may be a correction, but more often counts a part, or another event.
            if each and all(2 * each.value >= other.value for other in kept):
                kept = [*(other for other in kept if other.value != each.value), each]
        return kept[-_MOST_VALUES:] if kept[-1] is last else []


def key_figures(reports: Reports, selection: Selection, examiner: Examiner) -> list[Figure]:
    """The sure answers to those few questions that the selection's reports may answer."""
    figures = _with_figures(reports)
    subjects = {what: _on_subject(what, reports, figures) for what in _QUESTIONS}
    least = max(_FEWEST_REPORTS, _LEAST_SHARE * len(figures))
    if not (counted := [what for what, own in subjects.items() if len(own) >= least][:_MOST_QUESTIONS]):
        return []
    only = Words("reports", (), texts=tuple(reports.texts[at].analysis.fingerprint for at in figures))
    within = selection._replace(clauses=(*selection.clauses, only))
    questions = [Question(what, _QUESTIONS[what][0], selection=within) for what in counted]
    found = []
    for asked, findings in zip(questions, examiner.read(examiner.gather(questions, {})), strict=True):
        check = _Check(asked.question, reports, subjects[asked.qid], examiner.reader)
        if (answers := examiner.answers(findings)) and (values := check.values(answers[0])):
            found.append(Figure(asked.qid, asked.question, answers[0].score, values))
    return found
