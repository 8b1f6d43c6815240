"""Answers that are the main views on a subject: its posts' themes, and never a verdict."""

from collections.abc import Sequence
from dataclasses import replace

from tkr_search.answering.conditions import Subject, SubjectFinder
from tkr_search.answering.intent import CONDITIONS, Intent, Part
from tkr_search.answering.results import SourcedAnswer, View
from tkr_search.found import FoundPost
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.selection import Described, resolve

_MOST_VIEWS, _VIEWS_OF_A_SIDE, _EXAMPLES = 6, 4, 3
_FEWEST_TEXTS = 5


def _views(subject: Subject, finder: SubjectFinder, most: int) -> tuple[list[View], str, str]:
    """The views of these posts, a sentence on them, and the command that shows them."""
    from tkr_search.themes.discovery import find_themes  # scikit-learn is slow to import

    store, selection = finder.store, resolve(finder.store, subject.conditions)
    described = Described.from_conditions(subject.conditions)
    found = find_themes(store, selection, described, finder.models.embedder.embed, None, _EXAMPLES)
    posts = subject.in_words(found.posts)
    if views := [View(each.name, each.posts, each.examples) for each in found.themes[:most]]:
        names = "; ".join(f"{each.name} ({each.posts:,})" for each in views)
        return views, f"The main themes of the {posts}: {names}.", subject.command(store, "themes")
    command = subject.command(store, "search")
    if not found.posts:
        return [], f"There are {posts}.", command
    examples = [FoundPost.from_post(hit.post, hit.analysis) for hit in store.search(selection, _EXAMPLES)]
    return (
        [View(described.in_words(), found.posts, examples)],
        f"No themes stand out in the {posts}.",
        command,
    )


def _loosened(parts: Sequence[Part], finder: SubjectFinder) -> tuple[list[Part], str] | None:
    """The parts without the word that matters least to the subject's meaning, and that word.

    Names and quoted words stay: without them, the posts would be on something else.
    """
    loose = [each for each in parts if each.role == "about" and not each.is_quoted]
    words = [word for each in loose for word in each.text.split()]
    ordinary = [word for word in words if word in shipped_lexicon().ordinary_words]
    if len(words) < 2 or not ordinary:
        return None
    whole, *vectors = finder.models.embedder.embed([" ".join(words), *ordinary])
    _, dropped = min(zip((float(each @ whole) for each in vectors), ordinary, strict=True))
    shorter = (
        each._replace(text=" ".join(word for word in each.text.split() if word != dropped))
        if each in loose
        else each
        for each in parts
    )
    return [each for each in shorter if each.text], dropped


def _subject(asked: Intent, within: Subject, finder: SubjectFinder) -> Subject:
    """The posts on the subject. While they are very few, it does without a word, which is then `unread`."""
    parts, dropped = asked.having(*CONDITIONS), list[Part]()
    while True:
        subject = finder.subject(within, parts)
        texts = finder.store.distinct_texts(resolve(finder.store, subject.conditions))
        if texts >= _FEWEST_TEXTS or not (looser := _loosened(parts, finder)):
            return replace(subject, unread=[*subject.unread, *dropped])
        parts = looser[0]
        dropped.append(Part("about", looser[1]))


def views_answer(asked: Intent, within: Subject, finder: SubjectFinder) -> SourcedAnswer:
    """The themes of the posts on the subject or, in a comparison, of each side's."""
    subject = _subject(asked, within, finder)
    sides: list[tuple[str | None, Subject]] = [
        (each.text, finder.subject(subject, [each])) for each in asked.having("side")
    ]
    views, said, commands = [], [], []
    for side, own in sides or [(None, subject)]:
        found, sentence, command = _views(own, finder, _VIEWS_OF_A_SIDE if sides else _MOST_VIEWS)
        views += [replace(each, side=side) for each in found]
        said.append(sentence)
        commands.append(command)
    if unread := " or ".join(f'"{each.text}"' for each in subject.unread):
        said.append(f"The posts were not chosen by {unread}, so read the examples.")
    sure = bool(views)
    return SourcedAnswer(
        " ".join(said), float(sure), [], sure, "views", views=views, command=" && ".join(commands)
    )
