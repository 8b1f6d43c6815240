import pytest

from tkr_search.answering.intent import intent_of
from tkr_search.answering.witnesses import Witness
from tkr_search.indexing.post import Post
from tkr_search.reader.protocol import Reading
from tkr_search.retrieval.copies import as_hit


@pytest.fixture
def witness():
    """A found post in which a sure reader has pointed at the words in [brackets]."""

    def make(question, marked, time=None, relevance=1.0):
        start, end, text = marked.index("["), marked.index("]") - 1, marked.replace("[", "").replace("]", "")
        post, reading = Post(text, text, created_at=time), Reading(text[start:end], 1.0, start, end, 1.0)
        hit = as_hit(text)._replace(post=post, score=relevance)
        return Witness(question, intent_of(question), post, hit=hit, reading=reading)

    return make
