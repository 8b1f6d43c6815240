"""Putting a brief together, with the models or without them."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from tkr_search.answering import SECOND_READER
from tkr_search.briefs.accounts import leading_accounts
from tkr_search.briefs.brief import Brief
from tkr_search.briefs.key_posts import key_places
from tkr_search.briefs.reports import find_reports
from tkr_search.concepts.sample import sample_texts
from tkr_search.concepts.summary import summarize
from tkr_search.concepts.timeline import count_over_time, without_strays
from tkr_search.found import FoundPost
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.selection import Described

if TYPE_CHECKING:
    from tkr_search.answering.examiner import Examiner

SAMPLE = 30_000
_CONCEPTS, _PEAKS = 10, 3
_NOT_SURE = "No key figures: the posts give none that is sure."
_NO_MODELS = "No key figures, and no post was checked for disputes: both need the models."


class Readers(Protocol):
    """What a brief needs of an `Answerer`."""

    corpus: Any
    examiner: "Examiner"


def downloaded_examiner(store: Store, device: str) -> "Examiner":
    """Loads the default readers, with TKR_SECOND_READER if that is set. A brief downloads nothing, so this
    raises TkrError if a model is not on the disk."""
    from tkr_search.answering.examiner import make_examiner
    from tkr_search.models.identity import is_downloaded
    from tkr_search.models.runtime import Runtime
    from tkr_search.models.saved import open_saved, reader_folder
    from tkr_search.models.search_models import CROSS_ENCODER, EMBEDDER, ENTAILMENT

    second = os.environ.get("TKR_SECOND_READER") or SECOND_READER
    first = open_saved(reader_folder("default"), "reader").encoder
    if not all(map(is_downloaded, {first, second, CROSS_ENCODER, EMBEDDER, ENTAILMENT} - {"none"})):
        raise TkrError("`tkr download` fetches them.")
    return make_examiner(store, Runtime(device, int8=True), second_reader=second)


def make_brief(
    store: Store,
    selection: Selection,
    described: Described,
    limit: int,
    load_examiner: "Callable[[], Examiner] | None",
) -> Brief:
    """The brief of a selection. It lacks figures and disputes, and says so, if the models cannot be had."""
    summary = summarize(store, selection, described, _CONCEPTS, 0, 0)
    with store.snapshot():
        size, timeline = store.size(selection), count_over_time(store, without_strays(store, selection), None)
        accounts = leading_accounts(store, selection)
    sample = sample_texts(store, selection, SAMPLE)
    reports = find_reports(sample)
    places = key_places(reports, limit) if reports else []
    texts = [reports.texts[at] for at in places] if reports else []
    brief = Brief(
        **vars(described),
        total=summary.posts,
        texts=summary.texts,
        sampled=len(sample),
        undated=size.posts - size.dated,
        outside=size.dated - sum(each.posts for each in timeline.periods),
        anonymous=accounts.anonymous,
        concepts=summary.concepts,
        timeline=replace(timeline, undated=size.posts - size.dated),
        peaks=timeline.peaks(_PEAKS),
        posts=[FoundPost.from_post(text.post, text.analysis) for text in texts],
        figures=[],
        accounts=accounts.leading,
        reposts_field=accounts.reposts_field,
        disputes=[],
        note=_NOT_SURE if load_examiner else _NO_MODELS,
    )
    if not (reports and load_examiner):
        return brief
    from tkr_search.briefs.disputes import find_disputes
    from tkr_search.briefs.figures import key_figures

    try:
        examiner = load_examiner()
        figures = key_figures(reports, selection, examiner)
        disputes = find_disputes(store, reports, places, examiner)
    except TkrError as error:
        return replace(brief, note=f"{_NO_MODELS} {error}")
    return replace(brief, figures=figures, disputes=disputes, note=None if figures else _NOT_SURE)
