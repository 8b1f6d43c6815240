"""The thread route, and its screen in the explorer."""

import pytest
from playwright.sync_api import expect

from tkr_search import Corpus, Post
from tkr_search.answering.results import Outcome
from tkr_search.indexing.post import Quote

POSTS = [
    Post("1", "Mayor Odile Brandwick has closed the bridge", "ferrydesk"),
    *(Post(f"r{at}", f"Reply number {at}", "quaycrew", reply_to="1") for at in range(10, 50)),
    Post("2", "She was right", "ada", reply_to="r49", quote=Quote("7", "bo", "<b>Four</b> metres")),
    Post("2", "Another table's row", "cy", chat="other"),
]


class Listener:
    """Stands in for the reader, and notes what it is asked."""

    def __init__(self):
        self.tweets = []

    def load_models(self):
        pass

    def consider(self, questions):
        self.tweets += [each.tweet for each in questions]
        return [Outcome(each, [], "not_said") for each in questions]


@pytest.fixture
def answerer():
    return Listener()


@pytest.fixture
def site(serve, tmp_path):
    with Corpus(tmp_path / "tkr.db", create=True) as corpus:
        corpus.add(POSTS)
        yield serve(corpus)


def test_the_route_pages_a_thread_and_says_why_an_id_will_not_do(site, answerer):
    page = site.get("/api/thread?id=r49&offset=40&limit=5").json()
    assert [(post["id"], post["depth"]) for post in page["posts"]] == [("r49", 1), ("2", 2)]
    assert (page["total"], page["position"]) == (42, 40)
    assert site.get("/api/thread?id=3").status_code == 404
    several = site.get("/api/thread?id=2")
    assert several.status_code == 422
    assert {post["key"] for post in several.json()["choices"]} == {post.key for post in POSTS[-2:]}
    assert site.post("/api/ask", json={"question": "Who?", "post_id": "3"}).status_code == 404
    assert site.post("/api/ask", json={"question": "Who?", "post_id": "r10"}).status_code == 200
    assert answerer.tweets == ["Reply number 10"]
    header, row = site.get("/api/export?author=ada").text.splitlines()
    assert header.endswith(",quote_author,quote_id,quote_text,reply_to")
    assert row.endswith(",bo,7,<b>Four</b> metres,r49")


def test_a_post_opens_in_its_thread_where_it_is_asked_about(visit, site):
    page = visit(site, "/#/search?q=right")
    expect(page.locator(".quote")).to_have_text("Quoting bo<b>Four</b> metres")
    page.get_by_role("link", name="Thread").click()
    texts = page.locator(".thread > li > .text")
    expect(texts).to_have_text([POSTS[0].text, "Reply number 49", "She was right"])
    page.get_by_role("button", name="39 more posts").click()
    expect(texts).to_have_count(42)
    page.locator(".thread > [aria-current]").get_by_label("Question").fill("Who is she?")
    with page.expect_request("**/api/ask") as request:
        page.get_by_role("button", name="Ask", exact=True).click()
    sent = request.value.post_data_json
    assert (sent["tweet"], sent["post_id"]) == ("She was right", POSTS[-2].key)
    expect(page.locator(".thread > [aria-current]")).to_contain_text("The posts do not say")
