"""What is known about a post. It imports no model, so that the web server starts at once."""

from dataclasses import dataclass
from typing import Literal

TopicOrigin = Literal["hashtag", "extractor", "search"]
_CONCEPTS_THAT_NAME_A_TOPIC = 2


@dataclass(frozen=True)
class Topic:
    """One topic of a post, with the number of distinct other `posts`. From a search, it has no hashtag."""

    hashtag: str | None
    source: TopicOrigin
    posts: int


@dataclass(frozen=True)
class Knowledge:
    """A post's topics, and their top concepts with their scores, best first."""

    topics: tuple[Topic, ...] = ()
    concepts: tuple[tuple[str, float], ...] = ()

    @property
    def leading(self) -> list[str]:
        """The concepts that name the topic."""
        return [concept for concept, _ in self.concepts[:_CONCEPTS_THAT_NAME_A_TOPIC]]
