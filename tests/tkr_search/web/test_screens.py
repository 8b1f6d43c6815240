"""The explorer's screens. They act alike on every store, which test_one_selection.py shows."""

import io
import re
from dataclasses import replace

import pandas
import pytest
from playwright.sync_api import expect

from tests.tkr_search.web.conftest import downloaded, press, region, rows_of, running, settled
from tkr_search import Corpus
from tkr_search.briefs.brief import Dispute, Figure, Reported
from tkr_search.web.guards import Access

LONG = "Much is said here. " * 80 + "At last the heron came. " + "And more is said. " * 40
FERRIES = [
    {
        "id": f"f{at}",
        "text": f"The ferry number {at} is late #harbour",
        "date": f"2025-04-0{1 + at % 4}T0{at % 7}:00Z",
        "user": "ada" if at % 2 else "bo",
        "likes": at,
    }
    for at in range(60)
]
POSTS = [
    *FERRIES,
    {"id": "u", "text": "Soup &amp; bread by the boats #harbour#quay"},
    {"id": "c", "text": f"RT @ada: {'The herring are in and so on. ' * 4} today #harbour #harb…"},
    {"id": "l", "text": LONG},
    *(
        {
            "id": f"h{at}",
            "text": f"Lights at {at} #lights #harbourlights{at % 9}",
            "date": f"2025-05-01T{at:02}:00Z",
        }
        for at in range(20)
    ),
    {"id": "9001002003", "text": "Ten years on #lights", "date": "2035-05-01T12:00Z"},
    {"id": "x", "text": "Just one #harb"},
]


@pytest.fixture(scope="module")
def site(tmp_path_factory, examples, answerer):
    with Corpus(tmp_path_factory.mktemp("screens") / "tkr.db", create=True) as corpus:
        corpus.add([*examples.posts(hashtag="osselbyflood"), *POSTS])
        with running(corpus, lambda: answerer, Access()) as client:
            yield client


def find(page, text):
    page.locator("#find").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return settled(page)


def test_a_list_pages_to_its_end_and_back_returns_to_the_place(visit, site):
    page = visit(site, "/#/hashtag?tag=harbour")
    expect(region(page, "Posts over time")).to_contain_text("2 posts with no date are not in this chart")
    for shown in (10, 30):
        expect(page.locator(".more")).to_contain_text(f"{shown} of 62 posts")
        page.locator(".more button").press("Enter")
        expect(page.locator(".posts li").nth(shown)).to_be_focused()
    expect(page.locator(".more button")).to_be_hidden()
    expect(page.locator(".more")).to_contain_text("62 of 62 posts")
    soup = page.locator(".posts li", has_text="Soup & bread by the boats")
    expect(soup.locator(".text a")).to_have_text(["#harbour", "#quay"])
    expect(page.locator(".posts li", has_text="herring").locator(".text a")).to_have_text(["#harbour"])
    expect(press(soup, "#quay").locator(".more")).to_contain_text("1 of 1 post")
    page.go_back()
    expect(soup).to_be_in_viewport()


def test_the_timeline_keeps_the_period_in_links_and_sets_late_posts_aside(visit, site):
    page = settled(visit(site, "/#/hashtag?tag=harbour&concept=ferry&since=2025-04-01&until=2025-04"))
    press(page, "concept: ferry")
    expect(page.locator(".notes")).to_contain_text("2 posts with no date are not in any period")
    expect(press(page, "2 Apr 2025").locator(".more")).to_contain_text("10 of 15 posts")
    link = "#/hashtag?tag=harbour&since=2025-04-01&until=2025-04"
    expect(page.locator(".text a").first).to_have_attribute("href", link)
    expect(press(page, "All time")).to_have_url(re.compile(r"tag=harbour&at=2025-04-02$"))

    chart = region(settled(visit(site, "/#/hashtag?tag=lights")), "Posts over time")
    expect(chart.locator(".column")).to_have_count(20)
    expect(press(chart, "Later").locator(".posts .id")).to_have_text(["9001002003"])
    expect(press(chart, "Chart the whole period").locator(".column")).to_have_count(2)


def test_no_page_mixes_two_states_of_the_store(visit, serve, tmp_path):
    with Corpus(tmp_path / "tkr.db", create=True) as corpus:
        corpus.add(FERRIES)
        page = settled(visit(serve(corpus), "/#/hashtag?tag=harbour"))
        gone = page.locator(".posts .id").first.text_content()
        corpus.forget(gone)
        page.locator(".more button").click()
        expect(page.locator("#news")).to_contain_text("The posts have changed")
        expect(page.locator(".more")).to_contain_text("30 of 59 posts")
        listed = page.locator(".posts .id").all_text_contents()
        assert listed == [post.id for post in corpus.search(hashtag="harbour", limit=30)]
        corpus.forget("f0")
        press(region(page, "Key concepts"), "ferry")
        expect(page.locator(".facts")).to_have_text("58 distinct posts")
        expect(page.locator(".more")).to_contain_text("of 58 distinct posts")


def test_the_finder_ends_at_a_hashtag_a_word_an_author_or_a_post(visit, site):
    page = settled(visit(site, "/#/ask"))
    expect(find(page, "#harb").locator("h1")).to_have_text("#harb")
    expect(find(page, "herring").locator(".posts .id").first).to_have_text("c")
    expect(find(page, "@ada").locator(".facts")).to_have_text("30 posts")
    for typed in ("9001002003", "https://posts.example/status/9001002003?s=1"):
        expect(find(page, typed).locator(".thread .text")).to_have_text("Ten years on #lights")
        page.goto(page.url.partition("#")[0] + "#/ask")
        settled(page)
    page.locator("#find").fill("flood")
    expect(page.locator("#suggestions")).to_contain_text("#osselbyflood")


def test_a_view_that_loads_late_leaves_the_focus_in_the_finder(visit, site, wait_until):
    page, held = settled(visit(site, "/#/hashtag?tag=harbour")), []
    page.route("**/health", lambda route: held.append(route), times=1)
    page.locator("#to-ask").click()
    page.locator("#find").click()
    wait_until(lambda: page.title() and held)  # the page's events arrive only during a call to it
    held[0].continue_()
    expect(settled(page).locator("h1")).to_have_text("Ask")
    page.keyboard.type("flood")
    expect(page.locator("#find")).to_have_value("flood")


def test_the_second_side_of_a_comparison_is_what_its_form_shows(visit, site):
    page = visit(site, "/#/hashtag?tag=harbour&author=ada&since=2025-03-01&tab=compare")
    page.set_viewport_size({"width": 360, "height": 640})

    def compare(**typed):
        form = region(settled(page), "Compare with")
        for name, value in typed.items():
            form.locator(f"[name={name}]").fill(value)
        return press(form, "Compare").locator(".versus")

    expect(compare(author="bo")).to_contain_text("against #harbour, from 2025-03-01, by bo (30 posts)")
    expect(compare(author="adaa")).to_contain_text("Did you mean ada?")
    compare(author="", hashtag="oselbyflood")
    press(page.locator(".state[role=alert]"), "#osselbyflood")
    expect(page.locator(".versus")).to_contain_text("against #osselbyflood, from 2025-03-01 (25 posts)")
    expect(page.locator(".versus")).to_be_in_viewport()
    bar = region(page, "#osselbyflood, from 2025-03-01").locator("a.row").first
    posts = bar.locator(".note").text_content().split()[0]
    bar.click()
    expect(page.locator(".more")).to_contain_text(f"of {posts} distinct posts")


def test_counts_in_a_zone_with_shares_and_sums(visit, site):
    page = settled(visit(site, "/#/hashtag?tag=harbour&tab=counts&timezone=America/New_York"))
    frame = pandas.DataFrame(FERRIES)
    frame["day"] = pandas.to_datetime(frame.date).dt.tz_convert("America/New_York").dt.strftime("%Y-%m-%d")
    posts = page.locator(".counts tbody td:nth-child(3)").all_text_contents()
    assert list(map(int, posts)) == list(frame.groupby("day").size())
    for label, value in (("And by", "author"), ("Sum of", "likes"), ("Shares of", "row")):
        settled(page).get_by_label(label).select_option(value)
    first = frame[frame.day == "2025-03-31"]
    own = first[first.user == "bo"]
    cell = f"{len(own)}{len(own) / len(first):.1%}Σ {own.likes.sum()}"
    expect(settled(page).locator(".cross tbody tr").first).to_contain_text(cell)
    rows = rows_of(downloaded(page, "Download the counts"))
    sums = {(row["day"], row["author"]): int(row["sum"]) for row in rows}
    assert sums == frame.groupby(["day", "user"]).likes.sum().to_dict()


def test_from_a_sample_to_an_estimate(visit, site):
    page = settled(visit(site, "/#/hashtag?tag=harbour&at=2025-04-01/2025-04-03&tab=estimate"))
    page.locator("[name=n]").fill("20")
    page.locator("[name=seed]").fill("7")
    sheet = pandas.read_csv(io.StringIO(downloaded(page, "Download the sheet")), dtype=str)
    assert len(sheet) == 20 and set(sheet.id) <= {it["id"] for it in FERRIES if it["date"] < "2025-04-04"}

    def send(frame):
        file = {"name": "my labels.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
        page.locator("[name=sheet]").set_input_files(file)
        return press(region(page, "2. Bring it back"), "Estimate")

    expect(send(sheet.drop(columns="label")).locator(".state[role=alert]")).to_contain_text(
        "no column 'label'"
    )
    send(sheet.assign(label=["<b>late</b>"] * 15 + ["fine"] * 5))
    expect(page.locator(".estimates tbody tr")).to_contain_text(["<b>late</b>75.0%", "fine25.0%"])
    expect(page.locator(".copyable")).to_contain_text("random sample of 20 (seed 7) of the 45 posts")


def test_themes_and_the_brief(visit, api):
    themes = api.get("/api/themes").json()
    theme = themes["themes"][1]
    page = press(region(settled(visit(api)), "Themes"), theme["name"])
    expect(region(page, theme["name"]).locator(".text")).to_have_count(len(theme["examples"]))
    expect(page.locator(".more")).to_contain_text(f"of {theme['posts']} posts")
    page.goto(page.url.replace(theme["id"], "0" * len(theme["id"])))
    expect(page.locator(".state[role=alert]")).to_contain_text("That theme is gone")
    expect(press(page, "Go on without it").locator(".facts")).to_contain_text(f"{themes['posts']} posts")

    page = visit(api, "/#/hashtag?tag=osselbyflood&tab=brief")
    brief = api.get("/api/brief?hashtag=osselbyflood").json()
    told = region(page, "What happened").locator("> .posts > li > footer .id")
    expect(told).to_have_text([post["id"] for post in brief["posts"]])
    assert brief["posts"][0]["id"] in downloaded(page, "Download as a page")
    region(page, "Accounts").locator("a").first.click()
    expect(page.locator(".more")).to_contain_text(f"of {brief['accounts']['active'][0]['posts']} posts")


def test_a_brief_shows_disputes_and_what_a_figure_replaced(visit, api, examples, monkeypatch):
    plain = examples.brief("osselbyflood", models=False)
    first, last = plain.posts[0], plain.posts[-1]
    values = [Reported(value, 2, None, None, post.id, post.text) for value, post in ((60, first), (14, last))]
    changes = {
        "figures": [Figure("hurt", "How many?", 0.9, values)],
        "disputes": [Dispute(0, first.id, last)],
    }
    monkeypatch.setattr(examples, "brief", lambda **_: replace(plain, **changes))
    page = visit(api, "/#/hashtag?tag=osselbyflood&since=2001&tab=brief")
    expect(region(page, "Key figures").locator("summary")).to_have_text(["14 hurt", "Earlier: 60 hurt"])
    expect(region(page, "What happened").locator("li").first.locator(".dispute .id")).to_have_text(last.id)


def test_a_search_widens_marks_and_reports_a_fault_once(visit, site):
    page = visit(site, "/#/search?q=sandbags+zeppelin")
    wider = region(page, "Wider search")
    expect(wider).to_contain_text("No post has all the words, so the search was widened")
    expect(wider.locator("mark").first).to_be_visible()
    page = visit(site, "/#/search?q=herons")
    expect(page.locator("mark").first).to_have_text("heron")
    assert page.locator(".text").first.text_content().index("heron") < 160
    expect(press(page, "Show the whole post").locator(".text").first).to_have_text(LONG)
    page = visit(site, "/#/search?q=ferry&where=likes")
    expect(page.locator(".state[role=alert]")).to_have_text(re.compile(r"^Write a condition .* 'likes'\.$"))
    page = visit(site, "/#/search?q=ferry+OR")
    expect(page.locator(".state[role=alert]")).to_contain_text("Cannot read the query")
    expect(page.locator(".selection [name=query]")).to_have_value("ferry OR")


def test_nothing_overflows_at_320_pixels(visit, api, tab):
    tab.set_viewport_size({"width": 320, "height": 640})
    for name in ("", "brief", "themes", "counts&by=day&by=hashtag", "compare", "estimate"):
        page = settled(visit(api, f"/#/posts?tab={name}"))
        expect(page.locator(".tabs [aria-current=page]")).to_have_text(name.split("&")[0].title() or "Posts")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
