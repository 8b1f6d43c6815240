from benchmarks.tweetbert import TASKS, cells, figures


def test_a_row_pairs_the_resamples_of_a_preset_with_those_of_its_start():
    task = TASKS["airline"]
    start = figures([("a", "a")] * 80 + [("a", "b")] * 20, task)
    better = figures([("a", "a")] * 80 + [("b", "b")] * 5 + [("a", "b")] * 15, task)
    ours, gain, marginal, published, its_marginal = cells(task, "v1", {"bert": start, "v1": better})
    assert (ours[:6], marginal, published, its_marginal) == ("85.0 (", "+25.0", "89.0", "+25.7")
    assert gain.startswith("+5.0 (+1.0 to ")  # unpaired, the interval would include zero
    assert cells(task, "bert", {"bert": start})[1:] == ["", "", "85.2", ""]


def test_the_files_of_every_task_are_there(shared_data):
    names = [name for task in TASKS.values() for name in (task.file, task.scored_on) if isinstance(name, str)]
    assert [name for name in names if not (shared_data / name).is_file()] == []
