import pytest
import torch

from tkr_search.models.batching import map_in_batches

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
