import pytest

from tkr_search import Corpus, Post
from tkr_search.indexing.text.analysis import analyze_post, cleaned_with_language
from tkr_search.indexing.text.cleanup import clean, fold
from tkr_search.indexing.text.spellings import readable, words_key

GERMAN = "Der Fluss ist über die Ufer getreten und die Stadt hat die alte Halle für alle geöffnet"


def concepts(text, lang=None):
    return list(map(readable, analyze_post(Post("", text, lang=lang)).concepts))


def test_inflections_share_a_key_and_other_words_do_not():
    groups = """flood floods flooding flooded|battery batteries|evacuate evacuated|evacuation evacuations
        |movie movies|university universities|universe|business businesses|new|news|unit units|united
        |stop stopped|tony|toni"""
    keys = [set(map(words_key, group.split())) for group in groups.split("|")]
    assert {len(each) for each in keys} == {1} and len(set().union(*keys)) == len(keys)
    assert words_key("#wind farms") == words_key("windfarm")
    assert words_key("inundaciones", "es") == words_key("inundación", "es")


@pytest.mark.parametrize(
    ("text", "lang", "platform_id", "language"),
    [
        (GERMAN, None, None, "de"),
        (GERMAN, "en", "twitter:1", "en"),
        (GERMAN, "en", "at://a/b/c", "de"),
        ("Hallo", "en", "at://a/b/c", "en"),
        ("soup", "pt-BR", None, "pt"),
        ("soup", "Spanish", None, "es"),
        ("sopa para los del río", None, None, "es"),
        ("Go Petrels", None, None, "en"),
        ("#soup 🌊", "und", None, None),
    ],
)
def test_the_language(text, lang, platform_id, language):
    assert cleaned_with_language(text, lang, platform_id)[1].code == language


def test_each_language_has_its_stop_words():
    assert concepts("El puente de la ciudad está cerrado, tambien las calles", "es") == [
        "puente",
        "ciudad",
        "cerrado",
        "calles",
    ]
    assert concepts("L'eau monte jusqu’à la gare d'Osselby", "fr") == ["eau", "monte", "gare", "osselby"]


@pytest.mark.parametrize(
    "garbled", ["café 🌊".encode().decode("cp1252", "replace"), "cafÃ© ð??\x8a", "café ï¿½"]
)
def test_garble_gives_no_concepts(garbled):
    assert concepts(f"soup {garbled}") == ["soup", "café"]
    assert clean("São João à côté, Þórður með það") == "São João à côté, Þórður með það"


def test_a_pile_of_marks_is_cut_short():
    assert len(fold("a" + "\uff9e\u0301" * 50_000)) < 40


def test_a_search_ignores_accents_and_finds_words_in_unspaced_text(location):
    posts = {
        "es": "Inundaciones en el café #Bogotá",
        "ja": "東京で大きな地震がありました",
        "zh": "北京今天下大雨",
        "th": "น้ำท่วมที่กรุงเทพวันนี้",
        "en": "The bri\u200ddge is clo\xadsed",
    }
    with Corpus(location, create=True) as corpus:
        corpus.add(
            [{"id": lang, "text": text, "lang": lang} for lang, text in posts.items()], all_languages=True
        )
        queries = {
            "es": "CAFE inundación #bogota cafe\u0301",
            "ja": "地震 東京 大きな地震",
            "zh": "雨 北京",
            "th": "กรุงเทพ น้ำท่วม",
        }
        for lang, words in (queries | {"en": "bridge closed"}).items():
            assert [[post.id for post in corpus.search(word)] for word in words.split()] == [[lang]] * len(
                words.split()
            )
        assert not corpus.search("京都")
