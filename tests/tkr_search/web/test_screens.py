"""The explorer's screens, on each kind of store."""

import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.tkr_search.web.conftest import region
from tkr_search import Corpus
from tkr_search.answering.results import Claim, Evidence, Outcome, SourcedAnswer

LONG = "Much is said here. " * 80 + "At last the heron came. " + "And more is said. " * 40
POSTS = [
    *(
        {
            "id": f"f{at}",
            "text": f"The ferry number {at} is late #harbour",
            "date": f"2025-04-0{1 + at % 4}T0{at % 7}:00Z",
        }
        | {"user": "ada" if at % 2 else "bo", "likes": at}
        for at in range(230)
    ),
    {"id": "u", "text": "Soup &amp; bread by the boats #harbour#quay"},
    {"id": "c", "text": f"RT @ada: {'The herring are in and so on. ' * 4} today #harbour #harb…"},
    {"id": "l", "text": LONG},
    *({"id": f"h{at}", "text": f"Lights at {at} #harbourlights{at % 9}"} for at in range(20)),
    {"id": "x", "text": "Just one #harb"},
]


@pytest.fixture
def corpus(location, examples):
    with Corpus(location, create=True) as opened:
        opened.add([*examples, *POSTS], all_languages=True)
        yield opened


@pytest.fixture
def site(serve, corpus):
    return serve(corpus)


def test_a_list_pages_to_its_end_and_back_returns_to_the_place(visit, site):
    page = visit(site, "/#/hashtag?tag=harbour")
    expect(region(page, "Posts over time")).to_contain_text("2 posts with no date are not in this chart")
    for shown in (10, 30, 90):
        expect(page.locator(".more")).to_contain_text(f"{shown} of 232 posts")
        page.get_by_role("button", name="Show more").press("Enter")
        expect(page.locator(".posts li").nth(shown)).to_be_focused()
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()
    expect(page.locator(".more")).to_contain_text("232 of 232 posts")
    soup = page.locator(".posts li", has_text="Soup & bread by the boats")
    expect(soup.locator(".text a")).to_have_text(["#harbour", "#quay"])
    expect(page.locator(".posts li", has_text="herring").locator(".text a")).to_have_text(["#harbour"])
    soup.get_by_role("link", name="#quay").click()
    expect(page.locator(".more")).to_contain_text("1 of 1 post")
    page.go_back()
    expect(soup).to_be_in_viewport()


def test_a_day_of_a_chart_by_hour_and_the_period_in_links(visit, site):
    page = visit(site, "/#/hashtag?tag=harbour&concept=ferry&since=2025-04-01")
    expect(page.locator(".heading")).to_contain_text("2 posts with no date are not in any period")
    page.get_by_role("link", name="Remove filter ferry").click()
    page.get_by_role("link", name="2 Apr 2025 58 posts").click()
    expect(page.locator(".more")).to_contain_text("10 of 58 posts")
    expect(page.locator(".text a").first).to_have_attribute("href", "#/hashtag?tag=harbour&since=2025-04-01")
    page.get_by_role("link", name="All time").click()
    expect(page).to_have_url(re.compile(r"tag=harbour$"))


def test_counts_and_posts_change_together(visit, site, corpus):
    page = visit(site, "/#/hashtag?tag=harbour")
    expect(page.locator(".more")).to_contain_text("of 232")
    corpus.forget("f1")
    region(page, "Key concepts").get_by_role("link", name="ferry").first.click()
    expect(page.locator(".more")).to_contain_text("of 229 distinct posts")
    expect(page.locator(".facts")).to_contain_text("231 posts")
    page.get_by_role("link", name="Remove filter ferry").click()
    expect(page.locator(".more")).to_contain_text("of 231")
    corpus.forget("f2")
    page.locator("#find").fill("#harbour")
    page.keyboard.press("Enter")
    expect(page.locator(".facts")).to_contain_text("230 posts")


def test_the_finder_takes_what_was_typed_and_suggests_what_holds_it(visit, site):
    page = visit(site, "/#/ask")
    page.locator("#find").fill("#harb")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("#harb")
    page.locator("#find").fill("flood")
    expect(page.get_by_role("option", name="#osselbyflood")).to_be_visible()


def test_narrowing_downloading_and_comparing(visit, site):
    page = visit(site, "/#/search?q=ferry+late")
    page.get_by_role("button", name="Narrow").click()
    page.get_by_label("Author").fill("ada")
    page.get_by_label("Field").select_option("likes")
    page.get_by_label("Test").select_option(">=")
    page.get_by_label("Value").fill("200")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".more")).to_contain_text("10 of 15 posts")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()))
    assert sorted(int(row["likes"]) for row in rows) == list(range(201, 230, 2))
    page.get_by_role("link", name="Compare").click()
    region(page, "Compare with").get_by_label("Hashtag").fill("oselbyflood")
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("alert").get_by_role("link", name="#osselbyflood").click()
    expect(region(page, "#osselbyflood")).to_contain_text("river tarrow")
    expect(region(page, "“ferry late”, by ada, likes>=200")).to_contain_text("15 to 0")


def test_themes_and_the_brief(visit, site):
    page = visit(site)
    theme = site.get("/api/themes").json()["themes"][1]
    expect(region(page, "Posts over time")).to_contain_text("no date")
    region(page, "Themes").get_by_role("link").nth(1).click()
    expect(region(page, theme["name"]).locator(".text")).to_have_count(len(theme["examples"]))
    expect(page.locator(".more")).to_contain_text(f"of {theme['posts']} posts")
    page = visit(site, "/#/hashtag?tag=osselbyflood&tab=brief")
    brief = site.get("/api/brief?hashtag=osselbyflood").json()
    expect(region(page, "What happened").locator(".id")).to_have_text([post["id"] for post in brief["posts"]])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a page").click()
    assert brief["posts"][0]["id"] in Path(download.value.path()).read_text()
    region(page, "Accounts").get_by_role("link").first.click()
    expect(page.locator(".more")).to_contain_text(f"of {brief['accounts']['active'][0]['posts']} posts")


def test_a_search_widens_marks_and_reports_a_fault_once(visit, site):
    page = visit(site, "/#/search?q=sandbags+zeppelin")
    expect(region(page, "Wider search")).to_contain_text(
        "No post has all the words, so the search was widened"
    )
    expect(region(page, "Wider search").locator("mark").first).to_be_visible()
    page = visit(site, "/#/search?q=herons")
    expect(page.locator("mark").first).to_have_text("heron")
    assert page.locator(".text").first.text_content().index("heron") < 160
    page.get_by_role("button", name="Show the whole post").first.click()
    expect(page.locator(".text").first).to_have_text(LONG)
    page = visit(site, "/#/search?q=ferry&where=likes")
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^Write a condition .* 'likes'\.$"))


def test_nothing_overlaps_or_overflows_at_320_pixels(visit, api):
    for tab in ("", "brief", "themes", "compare"):
        page = visit(api, f"/#/posts?tab={tab}")
        page.set_viewport_size({"width": 320, "height": 640})
        expect(page.locator(".tabs [aria-current=page]")).to_have_text(tab.title() or "Posts")
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        if tab == "brief":
            heading, zoom = (
                region(page, "Posts over time").locator(each).bounding_box() for each in ("h2", ".zoom")
            )
            assert zoom["y"] >= heading["y"] + heading["height"]


def test_ask_keeps_its_question_and_its_form_agrees_with_its_result(visit, api):
    page = visit(api, "/#/ask?q=Zyzzyva%3F&hashtag=oselbyflood&since=2025-03")
    page.get_by_role("alert").get_by_role("link", name="#osselbyflood").click()
    expect(page.locator(".asked")).to_have_text("“Zyzzyva?” put to #osselbyflood, from 2025-03")
    expect(page.get_by_label("From")).to_have_value("2025-03")
    page.get_by_role("radio", name="All posts").press("ArrowRight")
    expect(page.locator(".asked")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_text("No post is on that subject")).to_be_visible()


def test_ask_shows_where_an_answer_came_from(visit, serve):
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
