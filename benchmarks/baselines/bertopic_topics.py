"""BERTopic with its defaults: prints the topic of each record in a JSON Lines file, -1 for none.

python -m benchmarks.baselines.bertopic_topics POSTS
"""

import json
import sys
from pathlib import Path

from bertopic import BERTopic

if __name__ == "__main__":
    texts = [json.loads(line)["text"] for line in Path(sys.argv[1]).read_text().splitlines()]
    print(json.dumps([int(topic) for topic in BERTopic().fit_transform(texts)[0]]))
