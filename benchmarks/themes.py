"""`tkr themes` beside k-means and BERTopic's defaults, or a sample by which to judge its names.

python -m benchmarks.themes AIRLINES EVENTS [CORPUS] [--without-bertopic]
python -m benchmarks.themes --sample STORE...

AIRLINES is a table with `text` and `negativereason`, and EVENTS has records with `text` and `event`. The
scores are agreement with those labels, with the posts in no theme as one theme, and the whole process's time.
With a CORPUS, it also sets the themes of all of it beside indexing it. It needs `pip install bertopic`.
"""

import argparse
import json
import random
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import pandas
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.processes import measure, tkr
from tkr_search import Corpus
from tkr_search.indexing.text.cleanup import clean, decode_entities
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels

_UNSCORED = "Can't Tell"
_POSTS_OF_AN_EVENT = 300
_THEMES_JUDGED = _POSTS_JUDGED = 10
_NONE = -1


def compare(
    name: str, texts: list[str], labels: list[str], number: int, folder: Path, *, bertopic: bool
) -> None:
    def report(system: str, themes: list[int], seconds: float | None = None) -> None:
        scored = [pair for pair in zip(labels, themes, strict=True) if pair[0] != _UNSCORED]
        agreement = 100 * adjusted_mutual_info_score(*zip(*scored, strict=True))
        sizes = f"{len({*themes} - {_NONE}):3} themes  {themes.count(_NONE) / len(themes):3.0%} in none"
        timed = "" if seconds is None else f"  {seconds:3.0f} s"
        print(f"{name:9} {system:27} AMI {agreement:4.1f}  {sizes}{timed}", flush=True)

    posts, store = folder / f"{name}.jsonl", folder / f"{name}.db"
    posts.write_text("\n".join(json.dumps({"id": at, "text": text}) for at, text in enumerate(texts)))
    indexing = tkr("index", posts, "--store", store)
    for options in ([], ["-n", str(number)]):
        ours = tkr("themes", *options, "--assign", "--store", store)
        found = {int(line["id"]): line["theme"] for line in map(json.loads, ours.output.splitlines())}
        themes = [found[at] or _NONE for at in range(len(texts))]
        report(" ".join(["tkr index and themes", *options]), themes, indexing.seconds + ours.seconds)
    vectors = numpy.array(SearchModels(Runtime(int8=True)).embedder.embed(list(map(clean, texts))))
    report(f"k-means of {number}", KMeans(number, n_init=3, random_state=0).fit_predict(vectors).tolist())
    if bertopic:
        theirs = measure(sys.executable, "-m", "benchmarks.baselines.bertopic_topics", posts)
        report("BERTopic", json.loads(theirs.output), theirs.seconds)


def print_sample(store: str) -> None:
    """Prints the largest themes' names, each with random posts, as Markdown."""
    with Corpus(store) as corpus:
        found, texts = corpus.themes(), defaultdict(list)
        for post, theme in found.assigned():
            texts[theme and theme.theme].append(" ".join(decode_entities(post.text).split()))
    print(f"# {Path(store).stem}\n\n{len(found.themes)} themes. {found.unassigned_in_words()}\n")
    for theme in found.themes[:_THEMES_JUDGED]:
        chosen = random.Random(0).sample(texts[theme.theme], min(_POSTS_JUDGED, theme.posts))
        lines = "".join(f"{at}. {text}\n" for at, text in enumerate(chosen, 1))
        print(f"## {theme.name} ({theme.posts:,} posts)\n\n{lines}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("airlines", "events", "corpus"):
        parser.add_argument(name, nargs="?")
    parser.add_argument("--without-bertopic", dest="bertopic", action="store_false")
    parser.add_argument("--sample", nargs="+", metavar="STORE")
    given = parser.parse_args()
    if given.sample:
        for store in given.sample:
            print_sample(store)
        return
    if not given.events:
        parser.error("give AIRLINES and EVENTS, or --sample")
    complaints = pandas.read_csv(given.airlines).dropna(subset="negativereason")
    shuffled = pandas.read_json(given.events, lines=True).sample(frac=1, random_state=0)
    mixed = shuffled.groupby("event").head(_POSTS_OF_AN_EVENT)
    with TemporaryDirectory() as folder:
        for name, texts, labels, number in (
            ("airlines", complaints.text, complaints.negativereason, 20),
            ("events", mixed.text, mixed.event, mixed.event.nunique()),
        ):
            compare(name, list(texts), list(labels), number, Path(folder), bertopic=given.bertopic)
        for command in (("index", given.corpus), ("themes",)) if given.corpus else ():
            run = tkr(*command, "--store", Path(folder, "corpus.db"))
            print(f"corpus    tkr {command[0]:7} {run.seconds:3.0f} s  {run.megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
