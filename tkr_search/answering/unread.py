"""Saying that posts are in a language that the reader cannot read, in place of "the posts do not say"."""

from collections.abc import Sequence

from tkr_search.answering.questions import Question
from tkr_search.answering.results import SourcedAnswer
from tkr_search.corpus import Corpus
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.language import detect_language, language_name


def language_note(corpus: Corpus | None, asked: Question, answers: Sequence[SourcedAnswer]) -> str | None:
    if asked.tweet and not (language := detect_language(clean(asked.tweet))).may_be_english and language.code:
        return f"The post is not in English ({language_name(language.code)}), and the reader cannot read it."
    if asked.tweet or asked.error or not corpus or any(each.sure for each in answers):
        return None
    return corpus.note_on_unread(asked.question, **asked.within or {})
