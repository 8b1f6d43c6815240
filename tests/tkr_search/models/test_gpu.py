import pytest
import torch

from benchmarks.gpu import (
    distance_from_cpu,
    made_up_queries,
    random_reader,
    save_random_encoder,
    train_on_first_words,
)
from tkr_search.models.runtime import Runtime

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return random_reader(save_random_encoder(tmp_path_factory.mktemp("full-size")), Runtime("cuda"))


def test_mixed_precision_agrees_with_the_cpu(reader):
    assert distance_from_cpu(reader) < 0.02


def test_every_question_is_answered_when_a_whole_batch_does_not_fit(reader):
    queries = made_up_queries(3000)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 400e6
    before = torch.cuda.memory_stats()["num_ooms"]
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.get_device_properties(0).total_memory)
    try:
        readings = reader.read(queries)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > before
    assert all(
        each.answer and each.answer in query.post for each, query in zip(readings, queries, strict=True)
    )


def test_a_reader_learns_in_mixed_precision(tmp_path):
    assert Runtime("cuda").accelerator.mixed_precision != "no"
    report = train_on_first_words(save_random_encoder(tmp_path), tmp_path / "trained", 200, Runtime("cuda"))
    assert report["f1"] > 80
