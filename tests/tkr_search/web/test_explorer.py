import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.tkr_search.web.conftest import press, region, settled
from tkr_search import Corpus
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.runtime import Runtime
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.settings import ReaderSettings

MARKUP = "<script>alert(1)</script> the parade is <b>late</b> again <img src=x onerror=alert(2)> #Parade"


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    raise AssertionError("Tab never reaches it")


def test_from_a_hashtag_to_the_posts_behind_a_concept(visit, api):
    page = visit(api, "/#/ask")
    page.locator("#find").fill("#Ossel")
    page.get_by_role("option", name="#osselbyflood").click()
    expect(page.locator(".words")).to_contain_text("osselby flood")
    expect(region(page, "Posts over time")).to_contain_text("Mar 2025")
    expect(region(page, "Related hashtags")).to_contain_text("#osselbystrong")
    concept = region(page, "Key concepts").locator(".label").first.text_content()
    region(page, "Key concepts").get_by_role("link").first.click()
    behind = api.get(
        "/api/search", params={"hashtag": "osselbyflood", "distinct": True, "concept": concept, "limit": 10}
    ).json()
    texts = [post["text"] for post in behind["posts"]]
    expect(page.locator(".posts .text")).to_have_text(texts)
    page.reload()
    expect(page.locator(".posts .text")).to_have_text(texts)
    expect(page.locator(".row[aria-current=true] .label")).to_have_text(concept)
    expect(page.locator("mark").first).to_have_text(re.compile(concept.replace(" ", ".?"), re.I))
    page.go_back()
    expect(page.locator("mark")).to_have_count(0)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".posts .text").nth(10)).to_be_visible()


def test_zooming_narrows_the_whole_view(visit, api):
    page = visit(api, "/#/hashtag?tag=osselbyflood&at=2025-03-04")
    page.get_by_role("link", name="Zoom to 4 Mar 2025").click()
    day = api.get("/api/concepts/osselbyflood?since=2025-03-04&until=2025-03-04").json()
    expect(page.locator(".facts")).to_contain_text(f"{day['posts']} posts")
    expect(region(page, "Posts over time")).to_contain_text("By hour")
    page.get_by_role("button", name="Narrow").click()
    expect(page.get_by_label("From", exact=True)).to_have_value("2025-03-04")


def test_exploring_by_keyboard_alone(visit, api):
    page = visit(api, "/#/ask")
    page.keyboard.press("/")
    page.keyboard.type("saltgl")
    expect(page.get_by_role("option")).to_contain_text(["Search posts", "#saltglassfinale"])
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("#saltglass")
    expect(page.get_by_role("slider")).to_be_visible()
    concept = region(page, "Key concepts").get_by_role("link").first
    tab_to(page, concept)
    for chosen in ("true", "false"):
        page.keyboard.press("Enter")
        expect(concept).to_have_attribute("aria-current", chosen)
        expect(concept).to_be_focused()
    tab_to(page, page.get_by_role("slider"))
    page.keyboard.press("Home")
    page.keyboard.press("Enter")
    first = api.get("/api/timeline?hashtag=saltglass").json()["periods"][0]
    expect(page).to_have_url(re.compile(f"at={first['period']}$"))
    expect(page.locator(".posts .text")).to_have_count(first["posts"])


def test_asking_about_a_post_marks_the_answer_after_emoji(visit, api, answerer, tiny_encoder, monkeypatch):
    with_fusion = TorchModel(ReaderNetwork(tiny_encoder, ReaderSettings()), tiny_encoder, Runtime("cpu"))
    monkeypatch.setattr(answerer.reader, "read", ExtractiveReader(with_fusion, ReaderSettings()).read)
    asked = {"question": "Which river rose?", "tweet": "🌊🌊 The 🌊 River 🌊 Tarrow 🌊 rose #OsselbyFlood"}
    [answer] = api.post("/api/ask", json=asked).json()["answers"]
    [post] = answer["posts"]
    assert "🌊" in post["text"][: post["end"]]
    page = settled(visit(api, "/#/ask"))
    page.get_by_role("radio", name="All posts").press("ArrowRight")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(asked["tweet"])
    page.keyboard.press("Tab")
    page.keyboard.insert_text(asked["question"])
    page.keyboard.press("Enter")
    expect(page.locator(".answer h2")).to_have_text(answer["answer"])
    page.reload()
    assert page.locator("mark").text_content() == post["text"][post["start"] : post["end"]]
    assert sorted(page.locator("aside .label").all_text_contents()) == sorted(post["concepts"])


def test_asking_the_corpus_on_a_phone(visit, api, monkeypatch):
    monkeypatch.setattr("tkr_search.answering.answers.SURE", 0.0)  # random weights are never sure
    asked = {"question": "Which river rose?", "hashtag": "osselbyflood", "limit": 5}
    answers = api.post("/api/ask", json=asked).json()["answers"]
    page = visit(api, "/#/hashtag?tag=osselbyflood")
    page.set_viewport_size({"width": 340, "height": 700})
    expect(page.locator(".posts")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("link", name="Ask these posts").click()
    page.get_by_label("Question").fill(asked["question"])
    page.get_by_role("button", name="Ask").click()
    expect(page.locator(".answer h2")).to_have_text([answer["answer"] for answer in answers])
    expect(page.locator(".text").first).to_have_text(answers[0]["posts"][0]["text"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_label("Question").fill("Zyzzyva?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No post is on that subject")).to_be_visible()


def test_markup_stays_text(visit, serve, tmp_path):
    with Corpus(tmp_path / "markup.db", create=True) as corpus:
        corpus.add([{"text": MARKUP, "author": "<i>me</i>"}], all_languages=True)
        api = serve(corpus)
        for view, parameters in [
            ("hashtag", {"tag": "parade"}),
            ("search", {"q": "<b>late</b>"}),
            ("ask", {"q": "What is <b>late</b>?", "post": MARKUP}),
        ]:
            page = visit(api, f"/#/{view}?{urlencode(parameters)}")
            expect(page).to_have_title(re.compile(re.escape({"ask": "Ask", "hashtag": "#"}.get(view, "<b>"))))
            expect(page.locator(".text").first).to_have_text(MARKUP)
            expect(page.locator("main :is(script, img, b, i)")).to_have_count(0)


def test_loading_and_error_states(visit, serve, held_model):
    held_model.fault = OSError("disk on fire")
    page = visit(serve(load=held_model), "/#/ask?q=Who")
    expect(page.get_by_role("status")).to_contain_text("still loading")
    held_model.release()
    expect(page.get_by_role("alert")).to_contain_text("disk on fire")
    page.locator("#find").fill("#oselbyflood")
    page.keyboard.press("Enter")
    page.route("**/api/timeline*", lambda route: route.abort(), times=1)
    page.get_by_role("alert").get_by_role("link", name="#osselbyflood").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("slider")).to_be_visible()


def test_the_explorer_asks_for_the_token(visit, guarded):
    page = visit(guarded)
    press(page.locator("dialog"), "Cancel")
    expect(page.locator("dialog")).to_have_count(0)
    page.locator(".state[role=alert]", has_text="needs its token").locator("button").click()
    page.get_by_label("Token", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("dialog [role=alert]")).to_have_text("That token was not accepted.")
    page.get_by_label("Token", exact=True).fill("open-sesame")
    page.keyboard.press("Enter")
    expect(region(page, "Largest hashtags")).to_contain_text("#osselbyflood")
