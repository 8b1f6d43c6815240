import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tkr_search import Corpus, Post
from tkr_search.briefs.figures import counted_in
from tkr_search.concepts.sample import Text
from tkr_search.concepts.timeline import Period, Timeline

NEWS = {
    1: "Officials say the river has burst its banks at the mill, and 2 people are dead",
    2: "The mayor has declared an emergency and opened a shelter at the school for 400 residents",
    4: "Police confirm the death toll has risen to 7 after a search of the flooded houses",
}
CHAT = ["omg I love you all, stay safe!!", "praying for my friends lol", "@ada are you ok?"]
HOSTILE = (
    "<script>x</script> [a](http://example.org) ![i](http://example.org/i) *b* `c` | "
    "\x1b[2J\n# 1. www.example.org"
)


def flood():
    for day, text in NEWS.items():
        for at, ending in enumerate(["", " in Osselby", " this morning", " reports say"][: 3 + (day == 2)]):
            time = f"2025-03-0{day}T0{at}:00Z"
            yield {"id": f"{day}{at}", "text": f"{text}{ending} #flood", "date": time, "user": "desk"}
    for at in range(9):
        yield {
            "id": f"r{at}",
            "text": f"RT @desk: {NEWS[2]} #flood",
            "date": "2025-03-02T05:00Z",
            "user": "bo",
        }
    yield from ({"id": f"c{at}", "text": f"{text} #flood"} for at, text in enumerate(CHAT))


def test_a_brief_tells_each_development_once_in_order_with_exact_counts(location):
    with Corpus(location, create=True) as corpus:
        corpus.add(flood(), all_languages=True)
        brief = corpus.brief("#Flood", 3)
    assert [post.id[0] for post in brief.posts] == ["1", "2", "4"]
    assert (brief.total, brief.texts, brief.undated, brief.anonymous) == (22, 13, 3, 3)
    assert brief.peaks == [Period("2025-03-02T05", 9)]
    [dead] = brief.figures
    assert [(each.value, each.texts, each.id) for each in dead.values] == [(2, 3, "10"), (7, 3, "40")]
    assert {kind: [(each.value, each.posts) for each in own] for kind, own in brief.accounts.items()} == {
        "active": [("desk", 10), ("bo", 9)],
        "mentioned": [("desk", 9), ("ada", 1)],
        "reposted": [("desk", 9)],
    }


@pytest.mark.parametrize(
    ("wording", "counted"),
    [
        ("3 dead, 20 hurt", [("dead", "3"), ("injured", "20")]),
        ("Quake kills at least five in town", [("dead", "5")]),
        ("Death toll from the 7.2 quake rises to 1,204", [("dead", "1204")]),
        ("More than 4,000 people have been evacuated", [("evacuated", "4000")]),
        ("It burned 69k hectares", [("hectares", "69000")]),
        ("Crash kills 19-year-old", []),
        ("5 to 15 dead", []),
        ("2 Dallas officers, 3 hours ago, in the 2013 floods #top10 homes", []),
    ],
)
def test_what_a_post_counts(wording, counted):
    assert counted_in(Text(Post("1", wording), None, 1, wording)) == counted


def test_peaks_stand_above_their_neighbours():
    def peaks(*counts):
        periods = [Period(f"2025-03-{day:02}", posts) for day, posts in enumerate(counts, 1) if posts]
        return [each.period[-2:] for each in Timeline("day", periods).peaks(3)]

    assert peaks(1, 40, 30, 0, 0, 2, 25, 1) == ["02", "07"]
    assert peaks(9, 10, 9, 11) == peaks(2, 0, 0, 0, 1) == peaks() == []


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_in_every_form(tkr, tmp_path):
    posts = [{"id": HOSTILE, "text": f"The hall is open {HOSTILE}", "user": HOSTILE, "note": HOSTILE}]
    Corpus(tmp_path / "tkr.db", create=True).add([*posts, *flood()], all_languages=True)
    run = tkr("brief")
    assert "<script>x</script>" in run.out and "\x1b" not in run.out and "4 posts with no" in run.out
    for name in ("b.md", "b.html"):
        assert tkr("brief", "--where", "note!=a<img src=x>", "-o", name).status == 0
    markdown = MarkdownIt("commonmark").enable("table").render((tmp_path / "b.md").read_text())
    for page in map(Page, (markdown, (tmp_path / "b.html").read_text())):
        assert page.tags.isdisjoint({"script", "img", "a", "em", "ol", "link"}) and "table" in page.tags
        assert re.sub(r"[\s\x1b]+", " ", HOSTILE) in " ".join(page.text.split())
    assert "exists" in tkr("brief", "-o", "b.md").error and tkr("brief", "-o", "b.docx").status == 2


def test_the_json_has_posts_as_a_search_gives_them(tkr, example_store):
    brief = tkr("brief", "OsselbyFlood", "-n", 4, "--json", "--store", example_store).json
    every = tkr("search", "#OsselbyFlood", "-n", 99, "--json", "--store", example_store).lines
    assert len(brief["posts"]) == 4 and all(post in every for post in brief["posts"])
    assert sum(each["posts"] for each in brief["timeline"]["periods"]) + brief["undated"] == len(every)
    assert "nothing to tell" in tkr("brief", "--query", "absent", "--store", example_store).err
    assert "Did you mean #osselbyflood" in tkr("brief", "OselbyFlood", "--store", example_store).error


def test_a_stray_date_does_not_put_the_event_into_one_bar(tmp_path):
    times = [f"2025-03-04T{hour:02}:00Z" for hour in [*range(12), *[5] * 20]] + ["2028-01-01T00:00Z", None]
    corpus = Corpus(tmp_path / "tkr.db", create=True)
    corpus.add({"text": f"The river is high {at} #flood", "date": time} for at, time in enumerate(times))
    brief = corpus.brief("flood")
    assert (brief.total, brief.outside, brief.undated, brief.peaks) == (
        34,
        1,
        1,
        [Period("2025-03-04T05", 21)],
    )
    assert "but for 1 from before or after" in brief.to_markdown()
    assert "No post is selected" in corpus.brief(query="absent").to_markdown()
