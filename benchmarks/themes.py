"""`tkr themes` beside BERTopic's defaults: agreement with people's labels, and the whole process's time.

python -m benchmarks.themes AIRLINES EVENTS [CORPUS]

AIRLINES is a table with `text` and `negativereason`, and EVENTS has records with `text` and `event`. With a
CORPUS, it also sets the themes of all of it beside indexing it. It needs `pip install bertopic`.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.processes import measure, tkr

_UNSCORED = "Can't Tell"
_POSTS_OF_AN_EVENT = 300


def _agreement(labels: list[str], themes: list[int]) -> float:
    scored = [pair for pair in zip(labels, themes, strict=True) if pair[0] != _UNSCORED]
    return 100 * adjusted_mutual_info_score(*zip(*scored, strict=True))


def compare(name: str, texts: list[str], labels: list[str], number: int, folder: Path) -> None:
    posts, store = folder / f"{name}.jsonl", folder / f"{name}.db"
    posts.write_text("\n".join(json.dumps({"id": at, "text": text}) for at, text in enumerate(texts)))
    indexing = tkr("index", posts, "--store", store)
    ours = tkr("themes", "-n", number, "--assign", "--store", store)
    found = {int(line["id"]): line["theme"] or 0 for line in map(json.loads, ours.output.splitlines())}
    theirs = measure(sys.executable, "-m", "benchmarks.baselines.bertopic_topics", posts)
    for system, themes, seconds in (
        ("tkr index and themes", [found[at] for at in range(len(texts))], indexing.seconds + ours.seconds),
        ("BERTopic", json.loads(theirs.output), theirs.seconds),
    ):
        print(f"{name:9} {system:21} AMI {_agreement(labels, themes):4.1f}  {seconds:3.0f} s", flush=True)


def main(airlines: str, events: str, corpus: str | None = None) -> None:
    complaints = pandas.read_csv(airlines).dropna(subset="negativereason")
    shuffled = pandas.read_json(events, lines=True).sample(frac=1, random_state=0)
    mixed = shuffled.groupby("event").head(_POSTS_OF_AN_EVENT)
    with TemporaryDirectory() as folder:
        compare("airlines", list(complaints.text), list(complaints.negativereason), 20, Path(folder))
        compare("events", list(mixed.text), list(mixed.event), mixed.event.nunique(), Path(folder))
        if corpus:
            for command in (("index", corpus), ("themes",)):
                run = tkr(*command, "--store", Path(folder, "corpus.db"))
                print(
                    f"corpus    tkr {command[0]:7} {run.seconds:3.0f} s  {run.megabytes:,.0f} MB", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
