import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.segmentation import accuracy
from scripts.build_segmentation import FeatureSource, Trainer, count_tweets, read_stan
from tkr_search.indexing.text.segmentation import SegmentationModel, probability, segment, split_run_together


@pytest.mark.parametrize(
    "words",
    [
        "National Zoo",
        "Sen Rand Paul",
        "GOP Debate",
        "real Donald Trump",
        "Conor McGregor",
        "yyc flood",
        "snl 40",
        "21st century",
        "mayweather v mcgregor",
        "black lives matter",
        "GOD BLESS",
        "Café Paris",
        "élection 2017",
        "Pray For 日本",
    ],
)
def test_splits_into_words(words):
    assert segment(words.replace(" ", "")) == tuple(words.split())


@pytest.mark.parametrize(
    "word", ["nenshi", "McGregor", "iPhone", "YouTube", "therapist", "halfway", "1st", "103rd", "x"]
)
def test_leaves_words_and_names_whole(word):
    assert segment(word) == (word,)


@pytest.mark.parametrize("word", ["café", "Fußball", "København", "東京", "НовыйГод", "हिन्दी", "مصر"])
def test_leaves_other_alphabets_whole(word):
    assert segment(word) == (word,)


def test_underscores_separate_words():
    assert segment("_swine__flu_") == ("swine", "flu")
    assert segment("__") == segment("") == ()


def test_combining_marks_stay_with_their_letter():
    word = unicodedata.normalize("NFD", "Café")
    assert segment(word + "Paris") == (word, "Paris")


@settings(deadline=None)
@given(st.text() | st.text("abeMcSTİßǅ019_é\u0301日"))
def test_loses_nothing_but_underscores(tag):
    words = segment(tag)
    assert "".join(words) == tag.replace("_", "")
    assert all(words)


def test_very_long_input():
    assert segment("prayforboston" * 1000) == ("pray", "for", "boston") * 1000
    assert "".join(segment("7" * 5000)) == "7" * 5000


@pytest.mark.parametrize("words", ["pray for boston", "Stay Safe"])
def test_splits_common_words_run_together(words):
    assert split_run_together(words.replace(" ", "")) == tuple(words.split())


@pytest.mark.parametrize(
    "word", ["", "weekend", "Frankenstorm", "Mayweather", "Zbigniewski", "stay_safe", "sandy2012"]
)
def test_keeps_other_tokens(word):
    assert split_run_together(word) == (word,)


def test_probability_knows_the_web_and_tweets():
    assert 1 > probability("the") > probability("flood") > probability("aardvark") > 0
    assert probability("nenshi") > 0
    assert probability("qzxqzxqzx") == 0.0


def test_import_loads_no_tables_and_no_heavy_library():
    program = (
        "import sys; from tkr_search.indexing.text import segmentation as s;"
        "print(s._model.cache_info().currsize, s._table.cache_info().currsize,"
        " {'torch', 'spacy', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "0 0 set()"


def test_counts_each_text_once_and_reads_camel_case():
    counts = count_tweets(["Stay safe #YycFlood http://t.co/a", "Stay safe #YycFlood http://t.co/b"])
    assert counts.pairs == {"stay safe": 1}
    assert counts.tag_pairs == {"yyc flood": 1}


def test_a_trained_model_survives_saving(tmp_path):
    trainer = Trainer(FeatureSource(count_tweets(["zorblax rocks", "go zorblax", "zorblax #GoTeam"])))
    trainer.source.vocabulary = {*"abcdefghijklmnopqrstuvwxyz0", "go", "team", "zorblax", "rocks"}
    trainer.source.dictionary = {"go", "team"}
    trainer.known_pairs = {"go zorblax"}
    weights = trainer.fit([("goteam", {(2, 6)}), ("teamrocks", {(4, 9)}), ("team", {(4,)}), ("qwop", {(4,)})])
    trainer.model(weights).save(tmp_path / "model.json.gz")
    assert SegmentationModel.load(tmp_path / "model.json.gz").word_ends("gozorblax") == [2, 9]


def test_accuracy_on_stan_dev(shared_data):
    exact, _ = accuracy(segment, read_stan(shared_data, "dev"))
    assert exact >= 85
