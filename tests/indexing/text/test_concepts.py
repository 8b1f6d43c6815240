import pytest
from hypothesis import given
from hypothesis import strategies as st

import tkr_search
from tkr_search.indexing.text.analysis import analyze
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.language import is_english
from tkr_search.indexing.text.spellings import best_spelling, concept_key


def concepts(text):
    return next(tkr_search.analyze(text)).concepts


@pytest.mark.parametrize(
    "junk",
    [
        pytest.param("the of to and it's don't can't", id="stop words"),
        pytest.param("RT via cc MT #RT #repostapp", id="platform markers"),
        pytest.param("x y z é", id="stray letters"),
        pytest.param("75,000 3.5 5pm 10km 21st 4:30 $20 25% 2013", id="numbers"),
        pytest.param("&amp; &gt; &amp;amp; &#39;", id="entities"),
        pytest.param("@user @USER <user> [URL] HTTPURL @user123", id="placeholders"),
        pytest.param("https://t.co/x www.example.com example.com/a pic.twitter.com/b", id="links"),
        pytest.param("â€¦ â?¦ ‚Äî äóî &#" + "1" * 5000 + ";", id="garbled text"),
        pytest.param("lol hahaha omg sooo", id="chat"),
        pytest.param("today night new people happy breaking video st", id="vague words"),
        pytest.param("🌊🌊 *** :-)", id="emoji"),
        pytest.param("— Ada Quill (@quill) March 3, 2025", id="author line"),
    ],
)
def test_junk_is_no_concept(junk):
    assert concepts(f"sandbags {junk}") == ["sandbags"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We met at the National Zoo.", "national zoo"),
        ("National Zoo has a cub", "national zoo"),
        ("a cub for #NationalZoo", "national zoo"),
        ("a cub for @NationalZoo", "national zoo"),
        ("praise for Mayor Ilsa Brandwick", "ilsa brandwick"),
        ("praise for @realIlsaBrandwick", "ilsa brandwick"),
        ("praise for Ilsa T. Brandwick's plan", "ilsa brandwick"),
        ("we met Secretary of State Ilsa Brandwick", "ilsa brandwick"),
        ("Watch Ilsa Brandwick speak", "ilsa brandwick"),
        ("Ilsa Brandwick Opens Shelter As River Bursts Its Banks", "ilsa brandwick"),
        ("a loan from the Bank of Osselby", "bank of osselby"),
        ("a letter from Theresa May", "theresa may"),
        ("flying to new york", "new york"),
        ("thanks nenshi #Nenshi", "nenshi"),
        ("watching #MayweathervMcgregor", "mayweather v mcgregor"),
        ("watching #snl40", "snl 40"),
        ("in the U.S. at last", "u.s."),
        ("prayforboston", "pray for boston"),
        ("un #café", "café"),
    ],
)
def test_names_stay_whole(text, name):
    assert name in concepts(text)


def test_a_concept_counts_once_however_it_is_written():
    assert concepts("#NationalZoo at the National Zoo @nationalzoo") == ["national zoo"]


def test_written_spellings_outweigh_guessed_ones():
    assert best_spelling([("#salt glass", 9), ("saltglass", 1)]) == "saltglass"
    assert best_spelling([("#salt glass", 11), ("saltglass", 1)]) == "salt glass"


def test_copies_share_a_fingerprint():
    copies = ["Tea & cake #fete", "RT @a: RT @b: Tea &amp; cake  #fete https://t.co/1", "Tea & cake #fete\n"]
    assert len({analyze(clean(text)) for text in copies}) == 1
    assert analyze(clean("Tea & buns #fete")).fingerprint != analyze(clean(copies[0])).fingerprint


@pytest.mark.parametrize(
    ("text", "lang", "kept"),
    [
        ("El río se ha desbordado esta mañana y el puente está cerrado al tráfico", None, False),
        ("El río se ha desbordado esta mañana y el puente está cerrado al tráfico", "en-GB", True),
        ("The river has burst its banks and the bridge is closed", "fr", False),
        ("The river has burst its banks and the bridge is closed", "und", True),
        ("The river has burst its banks", "English (US)", True),
        ("ok #go \ufffe", None, True),
    ],
)
def test_language(text, lang, kept):
    assert is_english(clean(text), lang) is kept


@given(st.text(st.one_of(st.sampled_from("#@ .'-&_aB1\t"), st.characters(codec="utf-8")), max_size=60))
def test_any_text_gives_what_the_stores_can_hold(text):
    analysis = analyze(clean(text))
    keys = list(map(concept_key, analysis.concepts))
    assert all(keys) and len(set(keys)) == len(keys)
    assert not any("\t" in each or "\0" in each for each in (*analysis.concepts, *analysis.hashtags))
    assert {f"#{tag}" for tag in analysis.hashtags} <= set(analysis.terms.split())
