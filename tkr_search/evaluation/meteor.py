"""METEOR 1.5, by the Java program that pycocoevalcap ships. NLTK's METEOR is a different metric."""

import contextlib
import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.reader.overlap import normalize

# Java otherwise takes its encoding and its decimal mark from the user's locale.
_JAVA = ["java", "-Xmx2G", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US"]
_ENGLISH_OVER_PIPES = ["-", "-", "-stdio", "-l", "en", "-norm"]


class MeteorUnavailable(TkrError):
    """METEOR cannot be computed here; the message says why."""


def unavailable_reason() -> str | None:
    """Why METEOR cannot be computed here, or None if it can."""
    if not _jar():
        return "METEOR needs an extra: run `pip install '.[meteor]'` in the project's folder."
    if not shutil.which("java"):
        return "METEOR needs Java: install it and put `java` on the PATH."
    return None


def meteor_scores(answers: Sequence[str | None], references: Sequence[Sequence[str]]) -> list[float]:
    """A score from 0 to 1 per question; no answer scores 0. Java takes seconds to start, so ask once."""
    if reason := unavailable_reason():
        raise MeteorUnavailable(reason)
    with tempfile.TemporaryFile() as complaints:
        try:
            scorer = subprocess.Popen(
                [*_JAVA, "-jar", str(_jar()), *_ENGLISH_OVER_PIPES],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise MeteorUnavailable(f"METEOR could not start Java: {error}") from None
        try:
            return [_score(scorer, *question) for question in zip(answers, references, strict=True)]
        except (OSError, EOFError):
            complaints.seek(0)
            cause = complaints.readline().decode(errors="replace").strip() or "no message"
            raise MeteorUnavailable(f"METEOR's Java program failed: {cause}") from None
        finally:
            scorer.kill()
            with contextlib.suppress(OSError):
                scorer.communicate()


def _jar() -> Path | None:
    package = importlib.util.find_spec("pycocoevalcap")
    folders = (package and package.submodule_search_locations) or []
    jars = (Path(folder) / "meteor" / "meteor-1.5.jar" for folder in folders)
    return next((jar for jar in jars if jar.is_file()), None)


def _score(scorer: subprocess.Popen[str], answer: str | None, references: Sequence[str]) -> float:
    words = normalize(answer or "")
    if not words or not references:
        return 0.0
    # Normalizing removes the bars and line breaks that delimit this protocol.
    statistics = _ask(scorer, ["SCORE", *map(normalize, references), words], lines=1)
    return float(_ask(scorer, ["EVAL", statistics], lines=2))  # the question's score, then a total


def _ask(scorer: subprocess.Popen[str], fields: Sequence[str], lines: int) -> str:
    assert scorer.stdin and scorer.stdout
    print(" ||| ".join(fields), file=scorer.stdin, flush=True)
    reply = [scorer.stdout.readline().strip() for _ in range(lines)]
    if not all(line[:1].isdigit() for line in reply):
        raise EOFError
    return reply[0]
