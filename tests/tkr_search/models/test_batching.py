import threading

import pytest
import torch

from tkr_search.models.inputs import map_ahead
from tkr_search.models.on_torch import map_in_batches

CPU = torch.device("cpu")


def test_batches_shrink_when_memory_runs_out_and_order_is_kept():
    items, sizes = ["x" * (1 + at % 7) + str(at) for at in range(50)], []

    def run(batch):
        if len(batch) > 8:
            raise torch.OutOfMemoryError
        sizes.append(len(batch))
        return [item.upper() for item in batch]

    assert map_in_batches(run, items, len, CPU) == [item.upper() for item in items]
    assert max(sizes) > 1


def test_one_item_that_does_not_fit_is_an_error():
    def run(batch):
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        map_in_batches(run, ["a", "b"], len, CPU)


def test_the_next_item_is_prepared_while_the_last_is_used_and_a_fault_arrives_in_its_turn():
    second_begun = threading.Event()

    def prepare(item):
        if item == 2:
            second_begun.set()
        return 6 // item

    prepared = map_ahead(prepare, [1, 2, 0])
    assert next(prepared) == 6
    assert second_begun.wait(60)
    assert next(prepared) == 3
    with pytest.raises(ZeroDivisionError):
        next(prepared)
