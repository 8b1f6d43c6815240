"""Questions about many posts, on invented ones. Each count is held to pandas and to its own command."""

import shlex

import pandas
import pytest

from tkr_search import Answerer, Corpus
from tkr_search.answering.conditions import Subject, SubjectFinder
from tkr_search.answering.counts import count_answer
from tkr_search.answering.intent import Intent, Part, _with_unread_words, intent

TEXTS = [
    "My suitcase is missing since the {} crossing, nobody can find my luggage",
    "Two hours of delay at the port again for the {} sailing",
    "Lovely crew on the {} boat, thank you for the kind help #SmoothSailing",
    "The wifi never works on the {} ferry",
]
PLACES = (
    "north south east west morning evening night noon winter summer island harbour first last early".split()
)
ROWS = pandas.DataFrame(
    {
        "id": str(at),
        "text": TEXTS[at % 7 % 4].format(f"{PLACES[at % 15]} {PLACES[at // 15]}"),
        "author": ["ada", "bo", "ada", "FerryDesk"][at % 4],
        "created_at": f"2025-03-{[3, 4, 4, 5, 4][at % 5]:02}T{at % 24:02}:00:00Z",
        "ferry_line": ["Petrel", "Tern", "Petrel"][at % 3],
        "mood_score_label": "positive" if at % 7 % 4 == 2 else "negative",
        "likes": at,
    }
    for at in range(120)
)
DELAY, PETREL = ROWS.text.str.contains("delay"), ROWS.ferry_line == "Petrel"
LINES = [("side", "Petrel"), ("side", "Tern")]
POSITIVE = ROWS.mood_score_label == "positive"


@pytest.fixture(scope="module")
def answerer(tmp_path_factory):
    corpus = Corpus(tmp_path_factory.mktemp("many") / "my posts.db", create=True)
    corpus.add(ROWS.assign(lang="en"))
    return Answerer(corpus, second_reader="none")


def count(answerer, wants, parts, by="none", chance=1.0):
    finder = SubjectFinder(answerer.corpus.store, answerer.examiner.models)
    asked = Intent("counts", by, wants, [Part(*each) for each in parts], chance)
    return count_answer(asked, Subject({}), finder)


def printed(tkr, command):
    return [tkr(*shlex.split(each)[1:], "--json") for each in command.split(" && ")]


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("How many tweets mention delays?", DELAY),
        ("How often does wifi come up?", ROWS.text.str.contains("wifi")),
        ('How many posts say "thank you"?', POSITIVE),
        ('How many posts contain "you thank"?', ROWS.likes < 0),
        ("How many posts mention luggage or wifi?", ROWS.text.str.contains("luggage|wifi")),
        ("How many Petrel posts are positive?", PETREL & POSITIVE),
        ("How many times did @ada post about delays?", DELAY & (ROWS.author == "ada")),
        ("How many posts are not positive?", ~POSITIVE),
        ("How many posts are not tagged #SmoothSailing?", ~POSITIVE),
        ("How many posts did FerryDesk write?", ROWS.author == "FerryDesk"),
        ("How many posts were there on 4 March?", ROWS.created_at.str.startswith("2025-03-04")),
        ("How many posts were there after 4 March 2025?", ROWS.created_at > "2025-03-05"),
        ("How many posts were there before March 4?", ROWS.created_at < "2025-03-04"),
    ],
)
def test_a_number_of_posts(answerer, tkr, question, rows):
    answer = answerer.answer(question)
    assert (answer.source, answer.sure, [each.posts for each in answer.counts]) == (
        "counts",
        True,
        [rows.sum()],
    )
    assert answer.answer.startswith(f"There are {rows.sum()} posts")
    assert printed(tkr, answer.command)[0].json["counts"] == [each.as_json() for each in answer.counts]


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Who posted the most?", ROWS.author),
        ("Which day had the most posts?", ROWS.created_at.str[:10]),
        ("Which ferry line has the most positive posts?", ROWS.ferry_line[POSITIVE]),
        ("What is the most common mood label?", ROWS.mood_score_label),
    ],
)
def test_the_value_with_most_posts(answerer, tkr, question, values):
    answer, counts = answerer.answer(question), values.value_counts()
    assert answer.sure and {each.value: each.posts for each in answer.counts} == counts.to_dict()
    assert f"{counts.index[0]} has the most posts: {counts.iloc[0]} " in answer.answer
    assert printed(tkr, answer.command)[0].json["counts"] == [each.as_json() for each in answer.counts]


def test_a_share_is_of_the_posts_that_the_question_names(answerer):
    said = answerer.answer("What percentage of Petrel posts are positive?").answer
    assert f"of {PETREL.sum()} posts with ferry_line=Petrel ({POSITIVE[PETREL].mean():.1%})" in said


@pytest.mark.parametrize(
    ("parts", "whole"),
    [
        ([("label", "positive"), ("about", "crew")], POSITIVE),
        ([("about", "delay"), ("label", "negative")], DELAY),
    ],
)
def test_a_share_that_names_no_base_is_of_what_comes_first(answerer, parts, whole):
    assert f", of {whole.sum()} posts " in count(answerer, "share", parts).answer


def test_a_subject_that_is_only_an_accounts_name_selects_its_posts(answerer):
    assert count(answerer, "number", [("about", "FerryDesk")]).answer.startswith(
        "There are 30 posts by FerryDesk"
    )


@pytest.mark.parametrize(
    ("words", "roles", "checked"),
    [
        ("posts never late", "- - words", "- other words"),
        ("posts never late", "- - not", "- - not"),
        ("many posts pinned", "- - -", "- - other"),
        ("many posts there", "- - -", "- - -"),
    ],
)
def test_a_word_that_changes_the_count_is_not_passed_over(words, roles, checked):
    assert _with_unread_words(words.split(), roles.split(), "none") == checked.split()


@pytest.mark.parametrize("parts", [[("about", "Petrel"), ("about", "Tern")], [("side", "Petrel")]])
def test_two_values_of_a_field_or_half_a_comparison_are_not_sure(answerer, parts):
    assert not count(answerer, "number", parts).sure


def test_either_of_a_fields_values_is_counted_by_that_field(answerer, tkr):
    answer = answerer.answer("How many posts about Petrel or Tern mention delays?")
    counts = ROWS.ferry_line[DELAY].value_counts().to_dict()
    assert answer.sure and {each.value: each.posts for each in answer.counts} == counts
    assert f"Together they are {DELAY.sum()}, " in answer.answer
    assert [each.json["posts"] for each in printed(tkr, answer.command)] == list(counts.values())


def test_an_alternative_is_no_part_of_the_whole_of_a_share(answerer):
    said = count(answerer, "share", [("about", "Tern"), ("label", "positive"), ("or", "negative")]).answer
    assert "Together they are 40, of 40 posts with ferry_line=Tern (100.0%)" in said


def test_several_values_can_be_left_out(answerer):
    answer = count(answerer, "number", [("unlike", "Tern"), ("or", "positive")])
    assert answer.sure and answer.counts[0].posts == (PETREL & ~POSITIVE).sum()


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("Who posted more, @ada or @bo?", [ROWS.author == "ada", ROWS.author == "bo"]),
        ("Were there more posts on 3 March or on 5 March?", [ROWS.created_at.str[9] == day for day in "35"]),
        ("Were there more posts in 2024 or 2025?", [ROWS.likes < 0, ROWS.likes >= 0]),
        ("Which is mentioned more, wifi or delays?", [ROWS.text.str.contains("wifi"), DELAY]),
    ],
)
def test_authors_and_times_are_compared_as_such(answerer, question, sides):
    answer = answerer.answer(question)
    assert answer.score and [each.posts for each in answer.counts] == [each.sum() for each in sides]


@pytest.mark.parametrize(
    ("wants", "parts", "by"),
    [
        ("each", LINES, "day"),
        ("most", LINES, "author"),
        ("distinct", LINES, "none"),
        ("each", [*LINES, ("field", "mood")], "field"),
        ("each", [("about", "Petrel"), ("or", "Tern")], "day"),
        ("number", [("sum", "likes"), ("or", "mood")], "none"),
    ],
)
def test_a_count_that_leaves_out_a_grouping_or_an_alternative_is_not_sure(answerer, wants, parts, by):
    answer = count(answerer, wants, parts, by)
    assert not answer.sure and answer.answer.startswith("That cannot be counted")


@pytest.mark.parametrize(
    ("parts", "rows"),
    [
        ([("about", "ferry lines"), ("not", "Petrel")], ~PETREL),
        ([("about", "lines"), ("not", "Petrel"), ("not", "Tern")], ROWS.likes < 0),
        ([("base", "ferry line"), ("unlike", "Petrel")], ~PETREL),
        ([("about", "ferry"), ("not", "Petrel")], ROWS.text.str.contains("ferry")),
    ],
)
def test_a_fields_name_before_a_value_left_out_is_no_word_to_find(answerer, parts, rows):
    answer = count(answerer, "share", parts)
    assert answer.counts[0].posts == rows.sum() and "of 120 posts" in answer.answer


def test_sides_are_shares_of_the_posts_that_the_rest_selects(answerer, tkr):
    answer = count(answerer, "share", [("time", "on 4 March"), *LINES])
    lines = ROWS.ferry_line[ROWS.created_at.str.startswith("2025-03-04")]
    assert {each.value: each.share for each in answer.counts} == lines.value_counts(normalize=True).to_dict()
    assert len(lines) in [each.json["posts"] for each in printed(tkr, answer.command)]


def test_compared_dates_share_a_year_that_one_of_them_names(answerer):
    answer = count(answerer, "most", [("side", "March"), ("side", "April 2024")], by="month")
    assert [each.posts for each in answer.counts] == [0, 0] and "2024-03-01" in answer.command


def test_shares_are_compared_each_within_its_side(answerer):
    said = answerer.answer("Does Petrel have a higher share of positive posts than Tern?").answer
    for name, own in (("Petrel", PETREL), ("Tern", ~PETREL)):
        assert f"of {own.sum()} posts with ferry_line={name} ({POSITIVE[own].mean():.1%})" in said


def test_the_runners_up_follow_the_value_with_most_posts(answerer):
    assert "Then come bo 30; FerryDesk 30." in count(answerer, "most", [], by="author").answer


def test_a_few_periods_come_in_order(answerer):
    assert "2025-03-03 24; 2025-03-04 72; 2025-03-05 24." in count(answerer, "each", [], by="day").answer


def test_a_count_is_not_sure_if_the_question_may_have_been_misread(answerer):
    answer = count(answerer, "number", [("words", "delay")], chance=0.4)
    assert (answer.sure, answer.score, answer.counts[0].posts) == (False, 0.4, DELAY.sum())
    assert answer.answer.startswith("The question may mean something else")


def test_a_muddled_question_is_read_with_less_confidence_than_a_plain_one(answerer):
    plain, muddled = (
        intent(question, answerer.examiner.models).chance
        for question in (
            "How many posts mention wifi?",
            "How many posts wifi crew otherwise bar the port lot?",
        )
    )
    assert muddled < 0.5 < 0.9 < plain


def test_a_share_by_group_is_of_each_groups_own_posts(answerer):
    answer = answerer.answer("Which ferry line has the highest share of positive posts?")
    shares = POSITIVE.groupby(ROWS.ferry_line).mean().sort_values(ascending=False)
    assert [each.value for each in answer.counts] == list(shares.index) and answer.sure
    assert [each.share for each in answer.counts] == pytest.approx(list(shares))


def test_a_sum_says_what_it_leaves_out(tmp_path):
    with Corpus(tmp_path / "s.db", create=True) as corpus:
        corpus.add({"text": f"soup {likes}", "likes": likes} for likes in (3, 4, "2.5K"))
        said = count(Answerer(corpus, fast=True), "number", [("sum", "likes")]).answer
    assert "is 7 over" in said and "leave out 1 post whose likes" in said


def test_a_sum(answerer):
    [count] = answerer.answer("What is the total number of likes on posts about delays?").counts
    assert count.sum == ROWS.likes[DELAY].sum()


def test_the_users_selection_and_zone_are_kept(answerer, tkr):
    answer = answerer.answer("How many posts on 4 March mention delays?", author="bo", timezone="Asia/Tokyo")
    days = pandas.to_datetime(ROWS.created_at).dt.tz_convert("Asia/Tokyo").dt.day
    expected = (DELAY & (ROWS.author == "bo") & (days == 4)).sum()
    assert answer.counts[0].posts == printed(tkr, answer.command)[0].json["posts"] == expected


def test_words_are_never_passed_off_as_people_or_opinions(answerer):
    answer = answerer.answer("How many people complained about the wifi?")
    assert (answer.source, answer.sure, answer.cause) == ("counts", False, "not_countable")
    assert "not people or opinions" in answer.answer and "tkr sample" in answer.answer
    assert answer.counts[0].posts == ROWS.text.str.contains("wifi").sum()


@pytest.mark.parametrize(
    ("question", "command"),
    [
        ("What share of the posts are sarcastic?", "tkr count"),
        ("How many posts were written during the storm?", "tkr count"),
        ("How many posts were not written by ada?", "tkr count"),
        ("How many posts were not on 4 March?", "tkr count"),
        ("What is the average length of a post?", "tkr export"),
        ("Which post has the most likes?", "tkr search --sort likes"),
    ],
)
def test_what_cannot_be_counted_names_the_nearest_command(answerer, tkr, question, command):
    answer = answerer.answer(question)
    assert (answer.sure, answer.cause) == (False, "not_countable") and answer.command.startswith(command)
    assert tkr(*shlex.split(answer.command)[1:]).status == 0


def test_views_are_the_themes_that_their_command_gives(answerer, tkr):
    answer = answerer.answer("What do passengers think of Petrel?")
    themes = printed(tkr, answer.command)[0].json
    assert answer.source == "views" and themes["posts"] == PETREL.sum() and len(answer.views) > 1
    assert [(each.name, each.posts) for each in answer.views] == [
        (each["name"], each["posts"]) for each in themes["themes"][:6]
    ]
    assert {post.fields["ferry_line"] for each in answer.views for post in each.examples} == {"Petrel"}


def test_a_comparison_gives_each_sides_views_and_no_verdict(answerer):
    answer = answerer.answer("Is Petrel better than Tern?")
    assert answer.source == "views" and {each.side for each in answer.views} == {"Petrel", "Tern"}
    assert all(post.fields["ferry_line"] == each.side for each in answer.views for post in each.examples)


def test_an_absent_subject_has_no_views(answerer):
    answer = answerer.answer("What do people think of the Kelvermoor ferry?")
    assert (answer.source, answer.views, answer.sure, answer.cause) == ("views", [], False, "not_on_subject")


@pytest.mark.parametrize("question", ["How many people died?", "Why was the sailing diverted?"])
def test_a_fact_that_looks_like_a_count_or_views_is_read_from_posts(answerer, question):
    assert answerer.answer(question).source in (None, "corpus")


def test_a_question_about_one_post_is_never_a_count(answerer):
    answer = answerer.answer("How many tweets mention her?", "Over 900 tweets mention her, says the report")
    assert answer.source == "post" and "900" in answer.answer


def test_the_command_line_prints_the_sentence_and_its_command(answerer, tkr):
    run = tkr("ask", "Who posted the most?", "--store", answerer.corpus.name)
    assert "ada has the most posts: 60" in run.out and "$ tkr count --by author --store '" in run.out
