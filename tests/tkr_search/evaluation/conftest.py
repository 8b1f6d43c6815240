import random

import pytest

WORDS = [
    "The",
    "a",
    "otters",
    "Otters!",
    "cup",
    "won",
    "wins",
    "3-2",
    "park",
    "@park",
    "café",
    "’",
    "...",
    "an",
]


@pytest.fixture(scope="session")
def random_questions():
    """Answers and references from so few words that repeats, ties and empty texts all occur."""
    rng = random.Random(0)

    def text():
        return " ".join(rng.choices(WORDS, k=rng.randint(0, 7)))

    return [(text(), [text() for _ in range(rng.randint(1, 3))]) for _ in range(2000)]
