"""Rebuilds the shipped reader from the stock encoder, TweetQA's training set and scripts/reader_data.

python -m scripts.build_reader TWEETQA_TRAIN STORE FOLDER

Three stages are trained, each from the one before, and the last two are averaged into FOLDER/reader. The same
command resumes a killed run.
"""

import argparse
import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save_file

from scripts.question_files import load_questions
from tkr_search import Corpus
from tkr_search.indexing.errors import TkrError
from tkr_search.models.saved import MANIFEST, WEIGHTS, is_saved_model
from tkr_search.reader.settings import ReaderSettings
from tkr_search.training.reader import train_reader
from tkr_search.training.reader_examples import gather_examples, read_topic_questions, topic_examples
from tkr_search.training.recipes import ReaderRecipe, Schedule, split_by_text

ENCODER = "deepset/roberta-base-squad2"
TOPIC_QUESTIONS = Path(__file__).parent / "reader_data" / "topic_questions.jsonl"
_SHARE_IN_LAST_STAGE = 0.42  # of TweetQA's questions


def stages(folder: Path, encoder: str = ENCODER, max_steps: int | None = None) -> dict[Path, ReaderRecipe]:
    """Each stage's folder and recipe: two epochs on TweetQA, then one that learns when a post does not say.

    The last turns `concept_answers` on, which `tkr train reader --start-from` refuses. It leaves the layers'
    shapes alone where word embeddings are as wide as the encoder's states, as in BERT and RoBERTa.
    """
    folders = [folder / f"stage-{number}" for number in (1, 2, 3)]
    schedule = Schedule(epochs=1, max_steps=max_steps, learning_rate=4e-4, lora_rank=16, checkpoint_every=20)
    first = ReaderRecipe(encoder, schedule, hidden_share=0)
    second = replace(
        first,
        schedule=replace(schedule, learning_rate=2.5e-4, seed=1),
        span_threshold=0.5,
        start_from=str(folders[0]),
    )
    third = replace(
        second,
        schedule=replace(second.schedule, seed=2),
        settings=ReaderSettings(concept_answers=True),
        hidden_share=0.4,
        start_from=str(folders[1]),
    )
    return dict(zip(folders, (first, second, third), strict=True))


def save_average(start: Path, trained: Path, output: Path) -> None:
    """Saves `trained` with its adapter and pointer averaged with those of `start`, but its own fusion.

    The average keeps more of what `start` learned from questions that `trained` saw only a sample of.
    """
    before, after = (load_file(folder / WEIGHTS) for folder in (start, trained))
    averaged = {
        name: weight if name.startswith("fusion.") else ((weight.float() + before[name]) / 2).half()
        for name, weight in after.items()
    }
    output.mkdir(exist_ok=True)
    save_file(averaged, output / WEIGHTS)
    shutil.copy(trained / MANIFEST, output)


def _claim(folder: Path, arguments: list[object]) -> None:
    """Notes the arguments in the folder, so that no run takes up the stages of a different one."""
    folder.mkdir(parents=True, exist_ok=True)
    note = folder / "arguments.json"
    if note.exists() and json.loads(note.read_bytes()) != arguments:
        raise TkrError(f"{folder} holds a run with other arguments, listed in {note}; give another folder.")
    note.write_text(json.dumps(arguments))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("train", help="TweetQA's train.json")
    parser.add_argument("store", help="the corpus with TweetQA's training tweets")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--max-steps", type=int, help="of each stage, for a trial")
    given = parser.parse_args()
    questions = [each for each in load_questions(given.train) if each.tweet and each.answers]
    recipes = stages(given.folder, given.encoder, given.max_steps)
    first, second, third = recipes
    with Corpus(given.store) as corpus:
        _claim(given.folder, [len(questions), corpus.stats().posts, given.encoder, given.max_steps])
        examples = gather_examples(questions, corpus, recipes[first])
        on_topics = list(topic_examples(read_topic_questions(TOPIC_QUESTIONS), corpus, ReaderSettings.k))
    pairs = list(zip(questions, examples, strict=True))
    _, sample = split_by_text(pairs, lambda pair: pair[0].qid + pair[0].question, _SHARE_IN_LAST_STAGE)
    for stage, own, topical in (
        (first, examples, []),
        (second, examples, []),
        (third, [example for _, example in sample], on_topics),
    ):
        if not is_saved_model(stage):
            print(f"{stage}: {train_reader(own, stage, recipes[stage], topic_examples=topical)}", flush=True)
    save_average(second, third, given.folder / "reader")
    print(f"Saved in {given.folder / 'reader'}.")


if __name__ == "__main__":
    try:
        main()
    except TkrError as error:
        sys.exit(f"Error: {error}")
