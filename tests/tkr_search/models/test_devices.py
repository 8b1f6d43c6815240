import pytest
import torch

from tkr_search import TkrError
from tkr_search.models import devices
from tkr_search.models.on_torch import map_in_batches

BUILT_FOR = ["sm_75", "sm_80", "sm_86", "sm_90a", "sm_100", "compute_120"]


@pytest.mark.parametrize(
    ("card", "runs"), [((6, 1), False), ((7, 0), False), ((8, 9), True), ((11, 0), False), ((13, 0), True)]
)
def test_which_cards_a_build_of_torch_runs_on(card, runs):
    assert devices.has_kernels(card, BUILT_FOR) == runs
    assert devices.has_kernels(card, ["gfx90a"])


@pytest.fixture
def old_card(monkeypatch):
    facts = {"is_available": True, "get_device_capability": (6, 1), "get_arch_list": BUILT_FOR}
    for name, value in (facts | {"get_device_name": "GTX 1080", "is_bf16_supported": False}).items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value, **_: value)


def test_a_card_that_is_too_old_is_passed_over_or_refused(old_card, caplog):
    assert devices.wants_cpu.__wrapped__("auto") and "not built for the GTX 1080" in caplog.text
    with pytest.raises(TkrError, match="not built for the GTX 1080"):
        devices.wants_cpu.__wrapped__("cuda")


def test_the_launchers_default_does_not_turn_mixed_precision_off(old_card, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    assert devices.choose_precision(cpu=False) == "no"
    monkeypatch.setenv("ACCELERATE_DYNAMO_BACKEND", "NO")
    assert (devices.choose_precision(cpu=False), devices.choose_precision(cpu=True)) == ("fp16", "no")


def test_auto_leaves_a_macs_gpu_alone(monkeypatch):
    for module, is_there in ((torch.cuda, False), (torch.mps, True), (torch.accelerator, True)):
        monkeypatch.setattr(module, "is_available", lambda is_there=is_there: is_there)
    assert devices.wants_cpu.__wrapped__("auto") and not devices.wants_cpu.__wrapped__("mps")


def test_batches_halve_when_a_macs_gpu_runs_out_of_memory():
    def run(batch):
        if len(batch) > 2:
            raise RuntimeError("MPS backend out of memory (MPS allocated: 9.00 GB)")
        return [each.upper() for each in batch]

    assert map_in_batches(run, list("abcde"), len, torch.device("mps")) == list("ABCDE")
