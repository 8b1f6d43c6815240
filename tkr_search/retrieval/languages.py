"""The reader knows only English. Posts in other languages are stored and counted, but not read."""

from tkr_search.indexing.stores.labels import LANGUAGE, TEXT, Match, key_span, label_span, value_counts
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.language import ENGLISH, language_name
from tkr_search.retrieval.words import ByWords, make_search
from tkr_search.wording import counted

_ANY, _OF_ENGLISH = label_span(LANGUAGE), key_span(LANGUAGE, TEXT + ENGLISH)
_FOREIGN = Match(((_ANY[0], _OF_ENGLISH[0]), (_OF_ENGLISH[1], _ANY[1])))
_MOST_NAMED = 3


def in_english(store: Store, selection: Selection) -> Selection:
    """The selection without its posts in other languages. Posts with no words stay."""
    return selection.with_labels(_FOREIGN._replace(wanted=False)) if store.has_label(_FOREIGN) else selection


def in_other_languages(selection: Selection) -> Selection:
    return selection.with_labels(_FOREIGN)


def note_on_unread(store: Store, question: str, within: Selection) -> str | None:
    """A note for the asker, if the posts that could answer are not in English.

    That is so if they are most of the selection, or hold more of the question's words than any English one.
    """
    foreign = in_other_languages(within)
    if not store.has_label(_FOREIGN) or not (posts := store.size(foreign).posts):
        return None
    hits, best_english = (
        ByWords(store).retrieve(make_search(store, question, each), limit).hits
        for each, limit in ((foreign, _MOST_NAMED), (in_english(store, within), 1))
    )
    total = store.size(within).posts
    if 2 * posts > total:
        by_size = sorted(value_counts(store.count_labels(foreign, _ANY)), key=lambda each: -each.posts)
        which, codes = f"{posts:,} of the {counted(total, 'post')}", [str(each.value) for each in by_size]
    elif codes := [
        str(hit.post.language) for hit in hits if all(hit.score > it.score for it in best_english)
    ]:
        which = "Posts that match the question"
    else:
        return None
    names = ", ".join(map(language_name, list(dict.fromkeys(codes))[:_MOST_NAMED]))
    return f"{which} are not in English ({names}), and the reader cannot read them."
