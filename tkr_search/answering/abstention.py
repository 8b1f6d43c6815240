"""Why a question has no sure answer."""

from collections.abc import Sequence

from tkr_search.answering.gather import LEAST_RELEVANCE, Gathered
from tkr_search.answering.questions import Question
from tkr_search.answering.read import Opinion
from tkr_search.answering.results import CHAT_FAULTS, WITHOUT_CHAT, Cause, SourcedAnswer
from tkr_search.indexing.stores.protocol import EVERYTHING, Store
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.language import detect_language, language_name
from tkr_search.retrieval.languages import note_on_unread

_END_OF_TIME = "9999-12-31T23:59:59Z"


def cause(
    store: Store | None, asked: Question, gathered: Gathered, answers: Sequence[SourcedAnswer]
) -> Cause | None:
    if asked.error or (answers and answers[0].sure):
        return None
    if answers and (answers[0].conflicts or answers[0].history):
        return "posts_disagree"
    if gathered.own or not store:
        return "not_said"
    selection, cut_off = asked.selection or EVERYTHING, gathered.route.cut_off
    if cut_off and not (cut_off.bounds() if cut_off.has_year else cut_off.precision):
        return "unclear_date"
    if cut_off:  # undated posts are in no period
        until = (cut_off.bounds() or ("", _END_OF_TIME))[1]
        selection = selection._replace(until=min(selection.until or until, until))
    if not gathered.sources and not store.search(selection, 1):
        return "no_posts"
    is_near = any(each.relevance >= LEAST_RELEVANCE for each in gathered.sources)
    is_named = not gathered.strangers.difference(*(each.terms for each in gathered.sources))
    return "not_said" if is_near and is_named else "not_on_subject"


def language_note(store: Store | None, asked: Question, answers: Sequence[SourcedAnswer]) -> str | None:
    """Says that the posts are in a language that the readers cannot read, if that is so."""
    if asked.tweet and not (language := detect_language(clean(asked.tweet))).may_be_english and language.code:
        return f"The post is not in English ({language_name(language.code)}), and the reader cannot read it."
    if asked.tweet or asked.error or not store or any(each.sure for each in answers):
        return None
    return note_on_unread(store, asked.question, asked.selection or EVERYTHING)


def chat_note(opinion: Opinion | None) -> str | None:
    """Says that the chat model had no part in an answer, and why, if that is so."""
    return f"{WITHOUT_CHAT} {CHAT_FAULTS[opinion.fault]}." if opinion and opinion.fault else None
