import random

import pytest
from scipy.stats import pearsonr, spearmanr

from tkr_search.evaluation.label_scores import pearson, spearman
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions
from tkr_search.labelling.labelled_posts import read_labelled

THINGS = "bridge river school shelter road launch town water rain night".split()


def train(tkr, tiny_encoder, *options):
    rates = ("--encoder", tiny_encoder, "--learning-rate", 0.003, "--max-steps", 200)
    return tkr("train", "classifier", "f.csv", "-o", "c", *rates, *options, "--json").json


def test_a_classifier_of_pairs_knows_which_text_has_the_word(tkr, tiny_encoder, tmp_path):
    rows = [
        row for a in THINGS for b in THINGS for row in (f"{a} open,{b},first", f"{a},open {b},second")
    ]  # joined, the two are one text
    (tmp_path / "f.csv").write_text("\n".join(["Premise,Hypothesis,which", *rows]))
    assert train(tkr, tiny_encoder)["accuracy"] == 100
    (tmp_path / "new.csv").write_text("id,post,reply\n07,road open,town\n08,road,\n09,road,open town\n")
    run = tkr("classify", "new.csv", "--model", "c", "--pair-column", "reply", "--json")
    assert [(line["id"], line["label"], line["text_pair"]) for line in run.lines] == [
        ("07", "first", "town"),
        ("09", "second", "open town"),
    ]
    assert "line 3" in run.err
    assert "labels pairs" in tkr("classify", "new.csv", "--model", "c").error
    assert "--id-column" in tkr("classify", "f.csv", "--model", "c", "--id-column", "number").error
    assert "Name two" in tkr("classify", "new.csv", "--model", "c", "--pair-column", "answer").error
    assert tkr("classify", "f.csv", "--model", "c", "--csv").out.splitlines()[1].startswith("1,first,")


def test_a_numeric_target_is_predicted_in_its_own_unit(tkr, tiny_encoder, tmp_path):
    rows = [f"{a} {b},{5000 + 100 * at}" for at, a in enumerate(THINGS) for b in ("open", "closed", "is")]
    (tmp_path / "f.csv").write_text("\n".join(["text,likes", *rows]))
    report = train(tkr, tiny_encoder, "--numeric", "--validation", "f.csv")
    assert report["pearson"] > 95 and report["spearman"] > 95 and "accuracy" not in report
    tkr("train", "classifier", "f.csv", "--numeric", "--encoder", "c", "-o", "further", "--max-steps", 1)
    said, again = (
        [line["score"] for line in tkr("classify", "f.csv", "--model", name, "--json").lines]
        for name in ("c", "further")
    )
    assert (said[0], said[-1]) == pytest.approx((5000, 5900), abs=100)
    assert all(4000 < each < 7000 for each in again)  # the unit is not applied twice


def test_when_numbers_are_amounts_and_when_classes(tmp_path, caplog):
    def labels(content, **options):
        (path := tmp_path / "f.tsv").write_text(content)
        return [each.label for each in read_labelled(path, ReadOptions(), **options)]

    assert labels("index\tsentence1\tsentence2\tscore\n1\ta\tb\t5.000\n2\ta\tc\t0.8\n") == [5, 0.8]
    assert labels("sentence1\tsentence2\tlabel\na\tb\t1\na\tc\t0\n") == ["1", "0"]
    assert labels("text\tlabel\na\t250.1\nb\t250.2\n") == ["250.1", "250.2"] and "--numeric" in caplog.text
    assert labels("text1\ttext2\tscore\na\tb\t0,125\na\tc\t3,5\n") == [0.125, 3.5]
    assert labels("text\ttext_pair\tlabel\na\t\tx\n") == labels("text\tindex\na\tx\n") == ["x"]
    for doubtful in ("1,200", "50%", "NULL"):
        with pytest.raises(TkrError, match=f"line 4: '{doubtful}' is no number"):
            labels(f"text1\ttext2\tscore\na\tb\t0.5\na\tc\t1\na\td\t{doubtful}\n")
    with pytest.raises(TkrError, match="line 3: 'high' is no number"):
        labels("text\tlabel\na\t1\nb\thigh\n", numeric=True)


def test_correlations_agree_with_scipy():
    dice = random.Random(0)
    true = dice.choices(range(6), k=200)
    said = [round(each + dice.gauss(0, 2)) for each in true]
    assert pearson(said, true) == pytest.approx(100 * pearsonr(said, true)[0])
    assert spearman(said, true) == pytest.approx(100 * spearmanr(said, true)[0])
    assert pearson([1, 1], [1, 2]) is spearman([], []) is None
