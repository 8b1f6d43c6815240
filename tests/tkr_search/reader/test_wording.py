import pytest

from tkr_search.models.spans import Span
from tkr_search.reader.decoding import choose_span
from tkr_search.reader.passage import make_passage
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.reader.wording import say, wanted_as_written

POST = "🌊 @SenAdaQuill &amp; @inkwell9 gave $5 (25%) to #FantasticFour#Fans— Bo Marsh (@bo_m) May 1, 2020"


def said(read, question="Who?", name_of=None):
    passage = make_passage(POST, True)
    start = passage.text.index(read)
    answer, start, end = say(
        POST, passage.tags, *passage.in_post(start, start + len(read)), wanted_as_written(question), name_of
    )
    return answer, POST[start:end]


@pytest.mark.parametrize(
    ("read", "question", "answer", "evidence"),
    [
        ("Ada Quill", "Who gave?", "Ada Quill", "AdaQuill"),
        ("Fantastic Four", "Which film?", "Fantastic Four", "#FantasticFour"),
        ("Fantastic Four# Fans", "To whom?", "Fantastic Four Fans", "#FantasticFour#Fans"),
        ("Four", "What hashtag is used?", "#FantasticFour", "#FantasticFour"),
        ("Four", "Which hashtag refers to the film?", "#FantasticFour", "#FantasticFour"),
        ("Fantastic Four", "Who does the hashtag name?", "Fantastic Four", "#FantasticFour"),
        ("Ada Quill", "What is her Twitter handle?", "@SenAdaQuill", "@SenAdaQuill"),
        ("Ada Quill", "Which senator will handle it?", "Ada Quill", "AdaQuill"),
        ("Quill &amp; @ inkwell 9", "Who gave?", "Quill & inkwell 9", "Quill &amp; @inkwell9"),
        ("5 (25", "How much?", "$5 (25%)", "$5 (25%)"),
        ("bo m", "Who wrote it?", "Bo Marsh", "@bo_m"),
    ],
)
def test_answers_are_said_as_people_say_them(read, question, answer, evidence):
    assert said(read, question) == (answer, evidence)


@pytest.mark.parametrize(
    ("post", "read", "answer"),
    [
        ("It is -40 degrees", "40 degrees", "-40 degrees"),
        ("Shares: −3.5% today", "3", "−3.5%"),
        ("A loss of -$1.5 million", "5 million", "-$1.5 million"),
        ("Over 1,200 homes, 30 shops", "200 homes", "1,200 homes"),
        ("Only .5 inches at 9:30.", "5 inches at 9", ".5 inches at 9:30"),
        ("Now 100+ hurt at 40°", "100", "100+"),
        ("Between 5-15 dead", "15 dead", "15 dead"),
        ("The toll - 40 dead...12 hurt", "40 dead", "40 dead"),
        ("The toll - 40 dead...12 hurt", "12 hurt", "12 hurt"),
        ("It is –40°C", "40", "–40°C"),
        ("Toll:\n-12 dead", "12", "12"),
        ("Wow!-3 goals", "3 goals", "3 goals"),
        ("On Feb 4,2015", "2015", "2015"),
        ("A well-known man", "known man", "known man"),
    ],
)
def test_a_figure_keeps_its_sign_and_all_its_digits(post, read, answer):
    said, start, end = say(post, [], post.index(read), post.index(read) + len(read))
    assert said == post[start:end] == answer


def test_a_known_name_replaces_its_handle():
    assert said("inkwell 9", name_of={"inkwell9": "Cy Dell"}.get) == ("Cy Dell", "@inkwell9")


def test_the_span_with_the_best_expected_overlap_can_beat_the_likeliest():
    text = "soup or Sen Ada Quill"
    candidates = [Span(0, 4, 0.4), Span(12, 21, 0.35), Span(8, 21, 0.25)]
    assert choose_span(text, candidates, by_overlap=True) == (12, 21, pytest.approx(0.35 + 0.25 * 0.8))
    assert choose_span(text, candidates, by_overlap=False) == (0, 4, pytest.approx(0.4))


def test_weak_labels_rank_spans_by_f1():
    passage = make_passage("We can't sit by: the women's basic rights matter", False)
    found = overlapping_spans(passage.text, passage.words, ["the womens rights"])
    assert [(passage.text[start:end], f1) for start, end, f1 in found[:2]] == [
        ("women's basic rights", pytest.approx(0.8)),
        ("rights", pytest.approx(2 / 3)),
    ]
    assert overlapping_spans(passage.text, passage.words, ["nothing here"]) == []


@pytest.mark.parametrize(
    ("read", "answer"),
    [
        ("Soup &amp", "Soup"),
        ("amp; bread", "bread"),
        ("Soup &amp; bread", "Soup & bread"),
        ("lt;3", "<3"),
        ("amp", "&"),
    ],
)
def test_no_answer_holds_half_an_entity(read, answer):
    post = "Soup &amp; bread &lt;3"
    assert say(post, [], post.index(read), post.index(read) + len(read))[0] == answer
