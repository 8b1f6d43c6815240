"""Averages a reader's adapter and pointer with those of the reader that it was trained from.

python -m scripts.blend_readers START TRAINED OUTPUT

The average keeps more of what the first learned from data that the second saw only a sample of. The fusion
and the settings are the trained reader's.
"""

import shutil
import sys
from pathlib import Path

from safetensors.torch import load_file, save_file

from tkr_search.models.saved import WEIGHTS


def main(start: str, trained: str, output: str) -> None:
    before, after = (load_file(Path(folder, WEIGHTS)) for folder in (start, trained))
    shutil.copytree(trained, output, dirs_exist_ok=True)
    blended = {
        name: weight if name.startswith("fusion.") else ((weight.float() + before[name]) / 2).half()
        for name, weight in after.items()
    }
    save_file(blended, Path(output, WEIGHTS))


if __name__ == "__main__":
    main(*sys.argv[1:])
