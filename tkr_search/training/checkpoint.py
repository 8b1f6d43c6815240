"""The state of an unfinished run."""

import logging
from pathlib import Path

import torch
from torch import nn

from tkr_search.indexing.errors import TkrError

FORMAT_VERSION = 1
_log = logging.getLogger("tkr")


class Checkpoint:
    """`run` identifies the data and settings, so that only the same run resumes from it."""

    def __init__(self, folder: Path, run: str, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self._path = folder / "checkpoint.pt"
        self._run, self._model, self._optimizer = run, model, optimizer

    def restore(self) -> int:
        """The number of steps already taken."""
        if not self._path.exists():
            return 0
        state = torch.load(self._path, map_location="cpu", weights_only=True)
        if (state.get("format_version"), state.get("run")) != (FORMAT_VERSION, self._run):
            raise TkrError(
                f"{self._path} is from a run with other data or settings; delete it, or use another folder."
            )
        self._model.load_state_dict(state["weights"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        _log.warning("Resuming from step %d.", state["step"])
        return state["step"]

    def save(self, step: int) -> None:
        weights = {
            name: weight.detach() for name, weight in self._model.named_parameters() if weight.requires_grad
        }
        state = {"weights": weights, "optimizer": self._optimizer.state_dict(), "step": step}
        unfinished = self._path.with_suffix(".tmp")
        with unfinished.open("wb") as file:
            torch.save({"format_version": FORMAT_VERSION, "run": self._run, **state}, file)
        unfinished.replace(self._path)


def discard_checkpoint(folder: Path) -> None:
    (folder / "checkpoint.pt").unlink(missing_ok=True)
