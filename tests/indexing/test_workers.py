from tkr_search import Post
from tkr_search.indexing.streams import Batch
from tkr_search.indexing.workers import analyze_batches

TEXTS = ["Mr. Orr's mill isn't shut #MillRace", "Hoy el molino no está cerrado para los vecinos", "w/ J. Orr"]


def test_workers_give_what_this_process_gives_in_the_same_order():
    batches = [
        Batch([Post(str(at), f"{text} {at}") for text in TEXTS], [], is_full)
        for at, is_full in enumerate([False, True, True, False, True])
    ]
    here = list(analyze_batches(batches, False, 0))
    assert [found is None for found in here[0][1]] == [False, True, False]
    assert list(analyze_batches(batches, False, 2)) == here
