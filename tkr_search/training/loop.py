"""The training loop, and the checkpoints from which it resumes."""

import logging
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from torch import Tensor, nn

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import digest
from tkr_search.models.on_torch import as_tensors
from tkr_search.models.runtime import Runtime
from tkr_search.models.saved import SavedModel
from tkr_search.models.weights import LORA_SCALE, load_weights
from tkr_search.progress import progress_bar
from tkr_search.training.recipes import Schedule

_FORMAT_VERSION = 1
_log = logging.getLogger("tkr")
Example = TypeVar("Example", bound=Sized)
Batch = dict[str, Tensor]
_CHECKPOINT = "checkpoint.pt"
_WARM_UP_SHARE = 0.1
_BATCHES_SORTED_TOGETHER = 20


class _Checkpoint:
    """A run's saved state. `run` names its data and settings, so that no other run resumes from it."""

    def __init__(self, folder: Path, run: str, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self._path = folder / _CHECKPOINT
        self._run, self._model, self._optimizer = run, model, optimizer

    def restore(self) -> int:
        """Loads the saved state, if there is one, and gives the number of steps already taken."""
        if not self._path.exists():
            return 0
        state = torch.load(self._path, map_location="cpu", weights_only=True)
        if (state.get("format_version"), state.get("run")) != (_FORMAT_VERSION, self._run):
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
            torch.save({"format_version": _FORMAT_VERSION, "run": self._run, **state}, file)
        unfinished.replace(self._path)


def _add_adapter(model: Any, rank: int) -> None:
    """Freezes `model.encoder`, and gives each of its linear layers a LoRA adapter."""
    from peft import LoraConfig, inject_adapter_in_model

    layers = [name for name, module in model.encoder.named_modules() if isinstance(module, nn.Linear)]
    config = LoraConfig(r=rank, lora_alpha=int(LORA_SCALE * rank), target_modules=layers)
    inject_adapter_in_model(config, model.encoder)


def fold_adapter(model: nn.Module) -> None:
    """Merges a model's LoRA adapter, if it has one, into its linear layers."""
    for name, module in list(model.named_modules()):
        if hasattr(module, "lora_A"):
            module.merge()
            model.set_submodule(name, module.base_layer)


def _endless_batches(examples: Sequence[Sized], schedule: Schedule) -> Iterator[list[int]]:
    """Indices of examples of similar length, shuffled anew for each epoch."""
    for epoch in count():
        shuffler = random.Random(f"{schedule.seed} {epoch}")
        order = shuffler.sample(range(len(examples)), len(examples))
        for pool in batched(order, schedule.batch_size * _BATCHES_SORTED_TOGETHER):
            batches = list(batched(sorted(pool, key=lambda index: len(examples[index])), schedule.batch_size))
            yield from shuffler.sample(batches, len(batches))


def _rate_share(step: int, steps: int) -> float:
    """The share of the peak learning rate at a step: a linear warm-up, then a linear decay."""
    warm_up = max(1, round(steps * _WARM_UP_SHARE))
    return min((step + 1) / warm_up, (steps - step) / max(1, steps - warm_up), 1.0)


def network_loss(network: nn.Module, batch: Batch) -> Tensor:
    """The loss function for a network whose output is its loss."""
    return network(batch)


def fit(
    model: nn.Module,
    examples: Sequence[Example],
    collate: Callable[[list[Example]], Mapping[str, Any]],
    loss_function: Callable[[nn.Module, Batch], Tensor],
    schedule: Schedule,
    folder: Path,
    accelerator: Accelerator,
    settings: object = None,
    start: SavedModel | None = None,
) -> int:
    """Trains in place, and returns the number of steps. A killed run resumes from its checkpoint in `folder`.

    Batches and random numbers follow from the seed and the step alone, so it ends as an unbroken run would.
    `settings` are the task's own, which a resumed run must share. `start` gives the first weights.
    """
    if not len(examples):
        raise TkrError("There is nothing to learn from: no example in the file is usable.")
    if schedule.lora_rank:
        _add_adapter(model, schedule.lora_rank)
    if start:
        load_weights(start, model)
    rank, processes = accelerator.process_index, accelerator.num_processes
    per_step = schedule.accumulation * processes
    steps = schedule.max_steps or math.ceil(
        schedule.epochs * math.ceil(len(examples) / schedule.batch_size) / per_step
    )
    weights = [weight for weight in model.to(accelerator.device).parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=schedule.learning_rate, weight_decay=0.01, fused=True)
    sample = [examples[index] for index in range(0, len(examples), max(1, len(examples) // 100))]
    run = digest(repr((replace(schedule, checkpoint_every=0), settings, processes, len(examples), sample)))
    checkpoint = _Checkpoint(folder, run, model, optimizer)
    done = checkpoint.restore()
    prepared, optimizer = accelerator.prepare(model.train(), optimizer)
    batches = islice(_endless_batches(examples, schedule), done * per_step + rank, None, processes)
    with progress_bar("Training", steps, done=done, hidden=not accelerator.is_main_process) as advance:
        for step in range(done, steps):
            set_seed(int(digest(f"{schedule.seed} {step} {rank}")[:8], 16))
            for group in optimizer.param_groups:
                group["lr"] = schedule.learning_rate * _rate_share(step, steps)
            for left in reversed(range(schedule.accumulation)):
                batch = collate([examples[index] for index in next(batches)])
                with accelerator.no_sync(prepared) if left else nullcontext():
                    loss = loss_function(prepared, as_tensors(batch, accelerator.device))
                    accelerator.backward(loss / schedule.accumulation)
            accelerator.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if not loss.isfinite():
                raise TkrError(f"The loss stopped being a number at step {step + 1}; lower --learning-rate.")
            advance(1, f"loss {loss.item():.3f}")
            if (step + 1) % schedule.checkpoint_every == 0 and accelerator.is_main_process:
                checkpoint.save(step + 1)
    accelerator.wait_for_everyone()
    accelerator.unwrap_model(prepared, keep_fp32_wrapper=False).eval()
    accelerator.free_memory()
    return steps


@contextmanager
def training_run(folder: Path, schedule: Schedule, runtime: Runtime) -> Iterator[Accelerator]:
    """Seeds a run and gives its accelerator. The checkpoint is deleted only if the whole block succeeds."""
    accelerator = runtime.accelerator
    folder.mkdir(parents=True, exist_ok=True)
    set_seed(schedule.seed)
    yield accelerator
    if accelerator.is_main_process:
        (folder / _CHECKPOINT).unlink(missing_ok=True)
