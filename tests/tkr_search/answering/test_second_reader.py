import pytest

from tkr_search.answering.gather import Gathered, Source
from tkr_search.answering.read import located
from tkr_search.answering.route import Route
from tkr_search.answering.second_reader import SecondReader
from tkr_search.indexing.post import Post
from tkr_search.models.inputs import Reply
from tkr_search.models.runtime import Runtime
from tkr_search.models.writers import Int8Writer, load_writer

SMALL = "google/flan-t5-small"
POST = "RT @desk: Zoë Brandwick &amp; #RiverTarrow crews moved 5,000 bags 7.5 km https://example.com/Lune"


def source(text):
    return Source(Post("1", text), "corpus")


@pytest.mark.parametrize(
    ("written", "as_posted"),
    [("Zoe Brandwick", "Zoë Brandwick"), ("river tarrow", "#RiverTarrow"), ("5000 bags", "5,000 bags")],
)
def test_a_written_answer_is_found_in_the_post(written, as_posted):
    found = located(written, source(POST), 1.0)
    assert POST[found.start : found.end] == as_posted


@pytest.mark.parametrize("written", ["Paris", "5", "75 km", "Brand", "desk", "Lune", ""])
def test_one_that_the_post_does_not_bear_out_is_not(written):
    assert located(written, source(POST), 1.0) is None


def test_what_the_model_knows_by_itself_is_dropped(monkeypatch):
    reader = SecondReader(SMALL, Runtime("cpu", int8=True))
    asked = Gathered("What is the capital of France?", Route(), [source("The capital of France is lovely")])
    for reply, proposed in (("Paris", []), ("lovely", ["lovely"])):
        monkeypatch.setattr(reader.writer, "write", lambda *_, reply=reply: [[Reply(reply, 0.9)]])
        assert [each.reading.answer for each in reader.propose([asked])[0]] == proposed


def test_the_model_writes_the_same_in_8_bits_as_on_torch():
    prompts = ["Ada Quill won the race on Sunday.\n\nWho won the race?", "Is snow cold? Yes or no."]
    writers = [load_writer(SMALL, Runtime("cpu", int8)) for int8 in (True, False)]
    assert [isinstance(each, Int8Writer) for each in writers] == [True, False]
    for replies, longest in ((1, 12), (2, 1)):
        quick, exact = ([best for best, *_ in each.write(prompts, replies, longest)] for each in writers)
        assert [each.text for each in quick] == [each.text for each in exact]
        assert [each.probability for each in quick] == pytest.approx([p for _, p in exact], abs=0.2)
    assert writers[0].write(prompts[:1], 1, 12) == writers[0].write(prompts, 1, 12)[:1]
