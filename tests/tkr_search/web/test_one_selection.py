"""For each kind of selection, the explorer's count, list, download and Ask use the same posts."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.tkr_search.web.conftest import downloaded, press, region, rows_of, settled
from tkr_search import Answerer, Corpus
from tkr_search.answerer import resolved

SUBJECTS = {
    "ferry": "The ferry to the island is {} again, and passengers wait on the pier",
    "bakery": "Fresh bread &amp; cakes at the bakery are {} this morning",
    "mayor": "Mayor Odile Brandwick says the council budget is {}",
}
WORDS = ["late", "gone", "awful", "fine", "dear", "cheap", "odd", "new", "grand", "poor", "small", "slow"]


def post(number, subject, text):
    return {
        "id": f"p{number}",
        "text": text + " #harbour" * (number % 6 != 5),
        "created_at": f"2025-04-0{1 + number % 4}T{(23, 9, 9)[number % 3]:02}:{number:02}:00Z",
        "author": ("ada", "bo")[number % 2],
        "lang": "en",
        "subject": subject,
    } | ({"likes": number} if number % 5 else {})


POSTS = [
    post(12 * at + place, subject, text.format(word))
    for at, (subject, text) in enumerate(SUBJECTS.items())
    for place, word in enumerate(WORDS)
]
POSTS += [
    POSTS[24] | {"id": "copy", "created_at": "2025-04-02T09:59:59Z", "author": "cy"},
    # Only among enough other posts is a surname known to mean the full name.
    POSTS[24] | {"id": "surname", "text": "I saw Brandwick at the council #harbour", "author": "cy"},
    POSTS[0] | {"id": "es", "text": "El barco llega tarde otra vez #harbour", "lang": "es"},
]


def ids(test):
    return {each["id"] for each in POSTS if test(each)}


class Watched(Answerer):
    """Notes the posts that the last question was put to, and those that its answers cite."""

    def consider(self, questions):
        [outcome] = super().consider(questions)
        self.put_to = {
            post.id for post in self.corpus.store.scan(resolved(self.corpus, questions[0]).selection)
        }
        self.cited = {post.id for answer in outcome.answers for post in answer.posts}
        return [outcome]


@pytest.fixture
def site(serve, location, tiny_encoder):
    with Corpus(location, create=True) as corpus:
        corpus.add(POSTS)
        answerer = Watched(corpus, reader=tiny_encoder, second_reader="none", device="cpu", fast=True)
        yield serve(corpus, lambda: answerer), answerer


def narrow(page, **typed):
    press(page, "Narrow")
    for name, value in typed.items():
        control = page.locator(f".selection [name={name}]")
        (control.select_option if name in ("field", "test") else control.fill)(value)
    return press(page, "Apply")


def test_every_action_takes_the_selection_on_the_screen(visit, site):
    api, answerer = site
    cited = set()

    def check(expected, copies=frozenset()):
        """The list and the download lack the `copies`, which Ask counts once anyway."""
        shown = expected - copies
        settled(page)
        assert 0 < len(shown) < len(POSTS)
        while page.locator(".more button").first.is_visible():
            before = page.locator(".more .hint").first.text_content()
            page.locator(".more button").first.click()
            expect(page.locator(".more .hint").first).not_to_have_text(before)
        noun = f"{'distinct ' * bool(copies)}post{'s' * (len(shown) > 1)}"
        assert page.locator(".facts strong").text_content() == f"{len(shown)} {noun}"
        listed = region(page, "Posts").locator("> .panel > .posts .id").all_text_contents()
        assert sorted(listed) == sorted(shown)
        rows = rows_of(downloaded(page, "Download CSV"))
        assert sorted(row["id"] for row in rows) == sorted(shown)
        assert not any("&amp;" in row["text"] for row in rows)
        here, answerer.put_to = page.url, None
        page.goto(
            page.url.partition("#")[0]
            + page.locator(".heading a").get_attribute("href")
            + "&q=Who+is+late%3F"
        )
        assert f"({len(expected)} post" in settled(page).locator(".asked").text_content()
        assert answerer.put_to == expected >= answerer.cited
        cited.update(answerer.cited)
        page.goto(here)
        settled(page)

    def show(**parameters):
        return settled(visit(api, f"/#/posts?{urlencode(parameters, doseq=True)}"))

    tagged = ids(lambda it: "#harbour" in it["text"])
    page = show(tag="harbour")
    press(region(page, "Posts over time"), "2 Apr 2025")
    day = tagged & ids(lambda it: it["created_at"].startswith("2025-04-02"))
    check(day)

    page.locator(".plot").press("Home")
    page.keyboard.press("Enter")
    check(tagged & ids(lambda it: it["created_at"].startswith("2025-04-01T09")))

    show(tag="harbour")
    named = tagged & ids(lambda it: "Brandwick" in it["text"])
    bar = region(page, "Key concepts").locator("a", has_text="odile brandwick")
    assert f"{len(named) - 1} posts" in bar.text_content()
    bar.click()
    check(named, copies={"copy"})
    narrow(page, author="cy")
    press(page, "Show copies too")
    check({"copy", "surname"})

    themes = answerer.corpus.themes()
    theme = next(each for each in themes.themes if "ferry" in each.examples[0].text)
    members = {post.id for post, own in themes.assigned() if own is theme}
    press(region(settled(visit(api)), "Themes"), theme.name)
    check(members)
    narrow(page, field="likes", test=">=", value="4")
    check(members & ids(lambda it: it.get("likes", 0) >= 4))

    show(q='"fresh bread" OR ferry -late', since="2025-04-02", until="2025-04-03", timezone="Asia/Tokyo")
    in_tokyo = ids(lambda it: "2025-04-01T15" <= it["created_at"] < "2025-04-03T15")
    check(in_tokyo & ids(lambda it: re.search("bread|ferry", it["text"]) and " late" not in it["text"]))

    show(language="en", author=["bo", "cy"])
    narrow(page, field="likes")  # its value stays "any"
    check(ids(lambda it: "likes" in it and it["author"] != "ada"))

    show(tab="counts", by=["subject", "author"])
    page.locator(".cross tr", has_text="mayor").locator("a").first.click()
    check(ids(lambda it: (it["subject"], it["author"]) == ("mayor", "ada")))
    press(page, "by ada")
    press(page, "Leave out copies")
    check(ids(lambda it: it["subject"] == "mayor"), copies={"copy"})
    assert cited
