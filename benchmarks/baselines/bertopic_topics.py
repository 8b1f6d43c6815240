"""BERTopic with its defaults: prints the topic of each record in a JSON Lines file, -1 for none.

python -m benchmarks.baselines.bertopic_topics POSTS
"""

import json
import sys
from pathlib import Path

from bertopic import BERTopic


def main(path: str) -> None:
    texts = [json.loads(line)["text"] for line in Path(path).read_text().splitlines()]
    print(json.dumps([int(topic) for topic in BERTopic().fit_transform(texts)[0]]))


if __name__ == "__main__":
    main(*sys.argv[1:])
