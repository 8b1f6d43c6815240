"""Factual questions on the corpus's events. A model wrote and labelled them before any was run.
The top answer is right if it holds one of the accepted answers.

python -m benchmarks.events STORE [QUESTIONS]

Choices are made on event_questions_tuning.jsonl, never on the default file.
"""

import re
import sys
from pathlib import Path

from scripts.question_files import load_questions
from tkr_search import Answerer, Corpus


def main(location: str, path: str = str(Path(__file__).with_name("event_questions.jsonl"))) -> None:
    questions = load_questions(path)
    answerer, right = Answerer(Corpus(location)), 0
    for asked in questions:
        top = next((each.answer for each in answerer.ask(asked.question)), "")
        is_right = any(
            re.search(rf"(?<![^\W\d]){accepted}", top, re.IGNORECASE) for accepted in asked.answers
        )
        right += is_right
        print(f"{'right' if is_right else 'WRONG'}  {asked.question}  {top}", flush=True)
    print(f"{right} of {len(questions)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
