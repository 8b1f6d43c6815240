import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tkr_search import Answerer, Corpus, Post, TkrError
from tkr_search.concepts.timeline import Period, Timeline

NEWS = {
    1: "Officials say the river has burst its banks at the mill, and 2 people are dead",
    2: "The mayor has declared an emergency and opened a shelter at the school for 400 residents",
    4: "Police confirm the death toll has risen to 7 after a search of the flooded houses",
}
CHAT = ["omg I love you all, stay safe!!", "praying for my friends lol", "@ada are you ok?"]
CLAIM = "The captain of the ferry has been arrested #ferry"
DENIAL = "That report is false. The captain has <b>not</b> been arrested."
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
        brief = corpus.brief("#Flood", 3, models=False)
    assert [post.id[0] for post in brief.posts] == ["1", "2", "4"]
    assert (brief.total, brief.texts, brief.undated, brief.anonymous) == (22, 13, 3, 3)
    assert brief.peaks == [Period("2025-03-02T05", 9)]
    assert (brief.figures, brief.disputes, brief.reposts_field) == ([], [], None)
    assert brief.note.startswith("No key figures") and brief.note in brief.to_html()
    assert {kind: [(each.value, each.posts) for each in own] for kind, own in brief.accounts.items()} == {
        "active": [("desk", 10), ("bo", 9)],
        "mentioned": [("desk", 9), ("ada", 1)],
        "reposted": [("desk", 9)],
    }


def dated(*rows):
    """A post for each text, by its own author and an hour after the last."""
    return [
        Post(str(at), text, f"author{at}", f"2025-03-{4 + at // 24:02}T{at % 24:02}:00:00Z", "en")
        for at, text in enumerate(rows)
    ]


def test_a_late_turning_point_is_told_and_one_authors_story_is_not(tmp_path):
    sayings = [
        "A gunman is holding hostages",
        "Hostages are being held by an armed man",
        "A man has hostages",
    ]
    places = ["at the Tarrow cafe", "in a cafe on Mill Street", "inside the cafe", "at an Osselby cafe"]
    early = [
        f"{what} {where}, {who} say" for who in ("police", "staff") for where in places for what in sayings
    ]
    late = [
        "Officers have stormed the building and the siege is over, a spokesman says",
        "The siege has ended after armed officers stormed the building, reports say",
        "Officials confirm the siege is over: officers stormed it at dawn",
    ]
    tales = [f"Officials say 3 submarines {what} in the harbour" for what in ("sank", "met", "hid", "rose")]
    corpus = Corpus(tmp_path / "tkr.db", create=True)
    corpus.add(dated(*early, *late))
    corpus.add({"text": text, "user": "crank", "date": "2025-03-04T09:30Z"} for text in tales)
    told = [post.text for post in corpus.brief(n=4, models=False).posts]
    assert told[0] in early and told[-1] in late and set(told).isdisjoint(tales)


@pytest.fixture(scope="module")
def ferry(tmp_path_factory):
    posts = dated(
        "Police say 4 people were killed when the Osselby ferry sank in the harbour",
        "At least 4 people are dead after a ferry sank in Osselby harbour",
        "Death toll rises: 9 people were killed when the Osselby ferry sank, officials say",
        "Officials confirm that 9 people were killed in the sinking of the Osselby ferry",
        "The coast guard says 9 people died after the ferry sank at Osselby",
        "Last year 6,000 people were killed in Marl, and nobody cared",
    )
    corpus = Corpus(tmp_path_factory.mktemp("ferry") / "tkr.db", create=True)
    corpus.add(posts)
    return Answerer(corpus, second_reader="none")


def test_a_key_figure_is_a_sure_answer_with_its_history_and_no_other_events_toll(ferry):
    brief = ferry.corpus.brief(models=ferry)
    [dead] = brief.figures
    assert (dead.what, brief.note) == ("dead", None)
    assert [(each.value, each.id) for each in dead.values] == [(4, "0"), (9, "2")]
    assert "| dead, earlier | 4 |" in brief.to_markdown() and "| dead | 9 |" in brief.to_markdown()
    assert dead.values[-1].text in brief.to_html().partition("Key figures")[2]


def test_a_figure_that_one_author_gives_is_left_out(ferry, tmp_path):
    corpus = Corpus(tmp_path / "tkr.db", create=True)
    corpus.add(dated(*(f"Police say {n} people were killed when the Osselby ferry sank" for n in (4, 6, 50))))
    brief = corpus.brief(models=Answerer(corpus, second_reader="none"))
    assert brief.figures == [] and "none that is sure" in brief.note
    with pytest.raises(TkrError, match="its own corpus"):
        corpus.brief(models=ferry)


def test_a_denial_marks_its_claim_but_one_reply_does_not_outweigh_many_authors(tmp_path):
    corpus = Corpus(tmp_path / "tkr.db", create=True)
    corpus.add(dated(CLAIM, "The mayor has opened a shelter at the school for the families #ferry"))
    corpus.add(
        Post(f"r{at}", text, "bo", "2025-03-04T09:00:00Z", reply_to=parent)
        for at, (parent, text) in enumerate(
            [("0", "The world is coming to an end"), ("0", DENIAL), ("1", "No words. Not my day either")]
        )
    )
    brief = corpus.brief("ferry", models=(answerer := Answerer(corpus, second_reader="none")))
    assert [(each.position, each.id, each.by.id) for each in brief.disputes] == [(0, "0", "r1")]
    markdown = MarkdownIt("commonmark").render(brief.to_markdown())
    for page in map(Page, (markdown, brief.to_html())):
        assert re.search("arrested.*Disputed by.*id r1.*<b>not</b> been.*mayor", page.text, re.DOTALL)
    assert [post.id for post in corpus.brief(models=False).posts if post.id in ("r0", "r2")] == []
    weather = "Storm|Rain|Snow|Fog|Wind|Hail|Frost|Heat".split("|")
    corpus.add({"text": f"{each} is due in Marl #ferry", "user": "met"} for each in weather)
    corpus.add({"text": f"Ferry captain arrested! {each}! #ferry", "user": each} for each in weather)
    brief = corpus.brief("ferry", models=answerer)
    assert brief.posts[0].id == "0" and brief.disputes == []
    corpus.add(Post("r3", "That is false: the captain has not been arrested.", "cy", reply_to="0"))
    assert [each.id for each in corpus.brief("ferry", models=answerer).disputes] == ["0"]


def test_a_brief_downloads_no_model_and_says_what_it_lacks(tkr, example_store, monkeypatch):
    monkeypatch.setenv("TKR_SECOND_READER", "nobody/no-such-model")
    brief = tkr("brief", "OsselbyFlood", "--json", "--store", example_store).json
    assert len(brief["posts"]) == 12 and brief["figures"] == brief["disputes"] == []
    assert brief["note"].startswith("No key figures") and "tkr download" in brief["note"]


def test_most_reposted_is_by_the_files_own_count_and_an_original_counts_once(location):
    long = "The river has burst its banks at the mill, and the bridge on the road to Marl is closed"
    rows = [
        ("desk", long, 40),
        ("bo", f"RT @desk: {long}", 41),
        ("cy", f"RT @Desk: {long[:70]}…", 39),
        ("desk", "The school is open", 2),
        ("ada", "Sandbags are at the hall", 500),
        ("bo", "RT @mayor: Stay at home", None),
        ("cy", "RT @mayor: Stay at home", None),
        ("quiet", "Nobody shares this", 0),
    ]
    with Corpus(location, create=True) as corpus:
        corpus.add(
            {"id": at, "user": who, "text": text, "Retweet Count": n}
            for at, (who, text, n) in enumerate(rows)
        )
        brief = corpus.brief(models=False)
    counts = [(each.value.lower(), each.sum) for each in brief.accounts["reposted"]]
    assert (brief.reposts_field, counts) == ("retweet_count", [("ada", 500), ("desk", 43), ("mayor", 2)])
    assert "ada (500)" in brief.to_markdown()


def test_every_time_on_the_page_is_the_zones(tmp_path):
    corpus = Corpus(tmp_path / "tkr.db", create=True)
    corpus.add(dated(CLAIM))
    page = corpus.brief(models=False, timezone="Asia/Kolkata").to_markdown()
    assert "Asia/Kolkata. All have" in page and "2025-03-04 05:30 · author0" in page and "UTC" not in page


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
    run = tkr("brief", "--no-models")
    assert "<script>x</script>" in run.out and "\x1b" not in run.out and "4 posts with no" in run.out
    for name in ("b.md", "b.html"):
        assert tkr("brief", "--where", "note!=a<img src=x>", "-o", name, "--no-models").status == 0
    markdown = MarkdownIt("commonmark").enable("table").render((tmp_path / "b.md").read_text())
    for page in map(Page, (markdown, (tmp_path / "b.html").read_text())):
        assert page.tags.isdisjoint({"script", "img", "a", "em", "ol", "link"}) and "table" in page.tags
        assert re.sub(r"[\s\x1b]+", " ", HOSTILE) in " ".join(page.text.split())
    assert "exists" in tkr("brief", "-o", "b.md").error and tkr("brief", "-o", "b.docx").status == 2


def test_the_json_has_posts_as_a_search_gives_them(tkr, example_store):
    brief = tkr("brief", "OsselbyFlood", "-n", 4, "--no-models", "--json", "--store", example_store).json
    every = tkr("search", "#OsselbyFlood", "-n", 99, "--json", "--store", example_store).lines
    assert len(brief["posts"]) == 4 and all(post in every for post in brief["posts"])
    assert sum(each["posts"] for each in brief["timeline"]["periods"]) + brief["undated"] == len(every)
    assert "nothing to tell" in tkr("brief", "--query", "absent", "--store", example_store).err
    assert "Did you mean #osselbyflood" in tkr("brief", "OselbyFlood", "--store", example_store).error


def test_a_stray_date_does_not_put_the_event_into_one_bar(tmp_path):
    times = [f"2025-03-04T{hour:02}:00Z" for hour in [*range(12), *[5] * 20]] + ["2028-01-01T00:00Z", None]
    corpus = Corpus(tmp_path / "tkr.db", create=True)
    corpus.add({"text": f"The river is high {at} #flood", "date": time} for at, time in enumerate(times))
    brief = corpus.brief("flood", models=False)
    assert (brief.total, brief.outside, brief.undated, brief.peaks) == (
        34,
        1,
        1,
        [Period("2025-03-04T05", 21)],
    )
    assert "but for 1 from before or after" in brief.to_markdown()
    assert "No post is selected" in corpus.brief(query="absent").to_markdown()


def test_the_second_reader_upholds_the_plain_denial_of_hearsay(tmp_path):
    rumour = "Hearing the captain of the Marlin ferry was drunk #MarlinFerry"
    denial = (
        "It is false that the captain of the Marlin ferry was drunk. She passed a breath test #MarlinFerry"
    )
    with Corpus(tmp_path / "tkr.db", create=True) as corpus:
        corpus.add([*dated(rumour), Post("r", denial, "police", "2025-03-04T09:00:00Z", reply_to="0")])
        disputes = corpus.brief(models=Answerer(corpus)).disputes
    assert [(each.id, each.by.id) for each in disputes] == [("0", "r")]
