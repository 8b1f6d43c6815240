"""The explorer's Ask screen."""

from playwright.sync_api import expect

from tests.tkr_search.web.conftest import press, settled
from tkr_search.answering.results import Claim, Evidence, Outcome, SourcedAnswer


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
            return [Outcome(each, [answers[each.question]]) for each in questions]

    site = serve(load=Fixed)
    page = visit(site, "/#/ask?q=doubtful&post=Over+the+bridge")
    expect(page.locator(".doubt")).to_contain_text("The posts probably do not say")
    expect(page.locator(".answer > summary .muted")).to_have_text("from other posts on its topic")
    expect(visit(site, "/#/ask?q=list").locator(".evidence mark")).to_have_text(["Mill", "Quay"])
    expect(visit(site, "/#/ask?q=figure").locator(".claim strong")).to_have_text(["60", "14"])
    expect(page.locator(".answer > summary .muted")).to_have_text("2 posts agree")
