"""The explorer's Ask screen."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.tkr_search.web.conftest import press, settled
from tkr_search.answering.results import WITHOUT_CHAT, Claim, Evidence, Outcome, SourcedAnswer
from tkr_search.indexing.errors import TkrError


def test_a_change_of_the_selection_keeps_the_question(visit, api):
    page = settled(visit(api, "/#/ask?q=Zyzzyva%3F&hashtag=oselbyflood&query=river&since=2025-03"))
    asked = press(page.locator(".state[role=alert]"), "#osselbyflood").locator(".asked")
    expect(asked).to_contain_text("“Zyzzyva?” put to #osselbyflood, “river”, from 2025-03 (")
    for chip, rest in (
        ("“river”", "#osselbyflood, from 2025-03 (25 posts)"),
        ("from 2025", "#osselbyflood (25 posts)"),
    ):
        press(page.locator(".selection"), chip)
        expect(asked).to_have_text(f"“Zyzzyva?” put to {rest}")
    expect(page.locator("[name=q]")).to_have_value("Zyzzyva?")
    page.locator("[value=corpus]").press("ArrowRight")
    expect(asked).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_text("No post is on that subject")).to_be_visible()


def test_it_shows_where_an_answer_came_from(visit, serve):
    def post(answer):
        return Evidence(
            "7", f"It is {answer}", "ada", "2025-03-04T12:00:00Z", 6, 6 + len(answer), 0.5, (), [], [], answer
        )

    history = [Claim(value, "2025-03-04T12:00:00Z", None, [post(value)]) for value in ("60", "14")]
    answers = {
        "doubtful": SourcedAnswer("Tarrow", 0.1, [post("Tarrow")] * 5, False, "topic"),
        "list": SourcedAnswer(
            "Mill, Quay", 0.9, [post("Mill"), post("Quay")], True, "corpus", ["Mill", "Quay"]
        ),
        "figure": SourcedAnswer("14", 0.9, [post("14")] * 2, True, "corpus", history=history),
    }

    class Fixed:
        def consider(self, questions):
            [asked] = questions
            if asked.question == "down":
                raise TkrError("The chat server does not answer.")
            note = f"{WITHOUT_CHAT} made its answer up." if asked.question == "list" else None
            return [Outcome(asked, [answers[asked.question]], note=note)]

    site = serve(load=Fixed)
    page = visit(site, "/#/ask?q=doubtful&post=Over+the+bridge")
    expect(page.locator(".doubt")).to_contain_text("The posts probably do not say")
    expect(page.locator(".answer > summary .muted")).to_have_text("from other posts on its topic")
    expect(visit(site, "/#/ask?q=list").locator(".evidence mark")).to_have_text(["Mill", "Quay"])
    expect(page.locator("p.problem")).to_contain_text("since the chat model made its answer up")
    expect(visit(site, "/#/ask?q=down").locator(".state[role=alert]")).to_contain_text("chat server does not")
    expect(visit(site, "/#/ask?q=figure").locator(".claim strong")).to_have_text(["60", "14"])
    expect(page.locator(".answer > summary .muted")).to_have_text("2 posts agree")


def test_counts_and_views_are_of_the_selection_and_name_no_store(visit, api, examples):
    def ask(question, **selection):
        return settled(visit(api, f"/#/ask?{urlencode({'q': question, **selection})}")).locator(".many")

    by_author = "Which author posted the most?"
    card, counts = (
        ask(by_author, hashtag="osselbyflood"),
        examples.count("author", hashtag="osselbyflood").counts,
    )
    expect(card.locator("tbody tr").first).to_contain_text(f"{counts[0].value}{counts[0].posts}")
    expect(card.locator("code")).to_have_text(re.compile(r"^tkr count --by author .*--hashtag osselbyflood$"))

    posts = examples.search(concept="river tarrow").total
    card = ask("How many posts are there?", concept="river tarrow")
    expect(card).to_contain_text(f"There are {posts} posts")
    expect(card).to_contain_text("No command selects a theme or a concept")

    on_views = "What do people think about the flood?"
    replies = [api.post(f"/api/{route}", json={"question": on_views}) for route in ("ask", "answer")]
    assert all('"command":"tkr ' in each.text and examples.name not in each.text for each in replies)
    views = replies[1].json()["views"]
    expect(ask(on_views).locator(".view strong")).to_have_text([view["name"] for view in views])
