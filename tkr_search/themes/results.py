from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tkr_search.concepts.contrast import Contrast
from tkr_search.concepts.timeline import Period, every_period, with_empty_periods
from tkr_search.found import FoundPost
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Interval
from tkr_search.selection import Described
from tkr_search.tables import Table
from tkr_search.wording import counted

FEWEST_TEXTS = 10
MOST_THEMES = 200


def too_few(posts: int) -> str:
    """Says why a selection of so many posts has no themes."""
    needed = f"{FEWEST_TEXTS} distinct texts with words, and concepts that set some of them apart"
    return f"{counted(posts, 'post')} selected; themes need {needed}."


@dataclass(frozen=True)
class Theme:
    """Posts that are near in meaning, and that hold a part of the `name` or resemble those that do.

    `theme` is its number, 1 for the largest. `id` derives from its name and its texts, so it never comes to
    mean another theme. `texts` counts copies once, as its `concepts` do; those are what most sets it apart
    from the other posts. `trend` leaves out the periods without posts.
    """

    theme: int
    name: str
    posts: int
    texts: int
    concepts: list[Contrast]
    trend: list[Period]
    examples: list[FoundPost]
    id: str


@dataclass(frozen=True)
class Themes(Described, Table):
    """The themes of a selection.

    Of all the `posts`, `unassigned` fit no theme, and `undated` are in no trend. The themes were
    learned from `sampled` of the `texts`. There are none if the texts are too few or too alike.
    """

    posts: int
    texts: int
    sampled: int
    unassigned: int
    undated: int
    interval: Interval
    themes: list[Theme]
    _assign: Callable[[], Iterator[tuple[Post, int | None]]] = field(repr=False, compare=False)

    def assigned(self) -> Iterator[tuple[Post, Theme | None]]:
        """Each post of the selection, with its theme."""
        return ((post, self.themes[number - 1] if number else None) for post, number in self._assign())

    def unassigned_in_words(self) -> str:
        """How many of the posts fit no theme."""
        share = self.unassigned / max(self.posts, 1)
        return f"In no theme: {self.unassigned:,} of {counted(self.posts, 'post')}, {share:.0%}."

    def with_id(self, id: str) -> Theme | None:
        """The theme with that id, if these posts still have it."""
        return next((theme for theme in self.themes if theme.id == id), None)

    def trends(self) -> tuple[list[str], list[list[int]]]:
        """Every period from the first to the last, and each theme's numbers of posts in them."""
        names = every_period(period for theme in self.themes for period in theme.trend)
        return names, [
            [each.posts for each in with_empty_periods(theme.trend, names)] for theme in self.themes
        ]

    def rows(self) -> Iterable[dict[str, Any]]:
        for each in self.themes:
            concepts = ", ".join(one.concept for one in each.concepts)
            example = each.examples[0].text if each.examples else None
            counts = {name: getattr(each, name) for name in ("theme", "name", "posts", "texts")}
            yield counts | {"concepts": concepts, "example": example}
