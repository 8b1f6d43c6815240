"""What every reader of one post takes and gives."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

NameOf = Callable[[str], str | None]  # from a handle, without "@", to its owner's name


class Query(NamedTuple):
    """A question about a post, with its topic's concepts and their scores, best first."""

    question: str
    post: str
    concepts: Sequence[tuple[str, float]] = ()


class Reading(NamedTuple):
    """A reader's answer, and its place in the post.

    `score` estimates the answer's word overlap (F1) with a person's, given that the post holds an answer;
    `answerable` is the probability that it does. `attention` has a share for each concept, or is empty.
    """

    answer: str = ""
    score: float = 0.0
    start: int | None = None
    end: int | None = None
    answerable: float = 0.0
    attention: Sequence[float] = ()


class PostReader(Protocol):
    """Answers questions, each from one post."""

    @property
    def k(self) -> int:
        """The number of concepts that it reads."""

    @property
    def chooses_concepts(self) -> bool:
        """Whether it has learned to tell a post that answers from one whose topic does."""

    def read(self, queries: Sequence[Query], name_of: NameOf | None = None) -> list[Reading]:
        """Gives a reading for each query, in order."""
