"""An earlier commit of this project as a baseline. It runs on the libraries that are installed now, so those
that only it needs must be installed too."""

import subprocess
import sys
from pathlib import Path

from benchmarks.processes import Measured, measure

LATEST = "4a51c0e"
_ROOT = Path(__file__).parents[2]


class Release:
    """The commit's code, unpacked under `folder` with a store and a cache of its own, since it may not read
    today's."""

    def __init__(self, commit: str, folder: Path) -> None:
        resolve = ["git", "rev-parse", "--verify", "--short", f"{commit}^{{commit}}"]
        found = subprocess.run(resolve, cwd=_ROOT, capture_output=True, text=True)
        if found.returncode:
            sys.exit(f"This checkout has no commit {commit}; fetch it, or name another with --against.")
        self.commit = found.stdout.strip()
        self._folder = folder / self.commit
        self._folder.mkdir(parents=True, exist_ok=True)
        self.store = self._folder / "release.db"
        packed = subprocess.check_output(["git", "archive", self.commit], cwd=_ROOT)
        subprocess.run(["tar", "-x", "-C", self._folder], input=packed, check=True)

    def tkr(self, *arguments: object) -> Measured:
        cache = f"TKR_CACHE={self._folder / 'cache'}"
        return measure("env", cache, sys.executable, self._folder / "cli.py", *arguments)
