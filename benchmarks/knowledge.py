"""How many questions get topic knowledge, and a sample of 100 to judge.

python -m benchmarks.knowledge QUESTIONS STORE
"""

import random
import sys
from collections import Counter

from scripts.question_files import load_questions
from tkr_search import Corpus
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels


def main(path: str, location: str) -> None:
    posts = [question.tweet or "" for question in load_questions(path)]
    found = KnowledgeFinder(Corpus(location).store, SearchModels(Runtime(int8=True))).find(posts, 8)
    informed = [(post, known) for post, known in zip(posts, found, strict=True) if known.concepts]
    for number, (post, known) in enumerate(
        random.Random(0).sample(informed, min(100, len(informed))), start=1
    ):
        print(f"{number}. {post!r}")
        print(f"    {known.topics[0].source}: {', '.join(concept for concept, _ in known.concepts)}")
    sources = Counter(known.topics[0].source for _, known in informed)
    print(f"{len(informed) / len(posts):.1%} of {len(posts)} questions get knowledge: {dict(sources)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
