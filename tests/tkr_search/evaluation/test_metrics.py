import pytest
from nltk.translate.bleu_score import sentence_bleu
from pycocoevalcap.rouge.rouge import Rouge

from tkr_search.evaluation.metrics import bleu_1, exact_match, rouge_l
from tkr_search.reader.overlap import f1, normalize


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("  The Otters'\n#CupFinal! ", "otters cupfinal"),
        ("an anthem, a theatre", "anthem theatre"),
        ("t-h-e end", "end"),
        ("Café’s “best”", "café’s “best”"),
        ("The...", ""),
    ],
)
def test_normalize(text, normal):
    assert normalize(text) == normal


@pytest.mark.filterwarnings("ignore:\\s*The hypothesis contains 0 counts")
def test_bleu_1_agrees_with_nltk(random_questions):
    for answer, references in random_questions:
        split = [normalize(reference).split() for reference in references]
        expected = sentence_bleu(split, normalize(answer).split(), weights=(1, 0, 0, 0))
        assert bleu_1(answer, references) == pytest.approx(expected), (answer, references)


def test_rouge_l_agrees_with_pycocoevalcap(random_questions):
    for answer, references in random_questions:
        expected = Rouge().calc_score([normalize(answer)], [normalize(each) for each in references])
        assert rouge_l(answer, references) == pytest.approx(expected), (answer, references)


def test_exact_match_takes_any_reference_and_minds_order():
    assert exact_match("the Otters!", ["Rovers", "otters"]) == 1
    assert exact_match("park lantern", ["lantern park"]) == 0


def test_f1_counts_repeats_and_takes_the_best_reference():
    precision, recall = 2 / 3, 2 / 4
    expected = 2 * precision * recall / (precision + recall)
    assert f1("go go otters", ["rovers", "go otters win it"]) == pytest.approx(expected)
    assert f1("", ["otters"]) == 0


@pytest.mark.parametrize("metric", [bleu_1, rouge_l, exact_match, f1])
def test_no_references_score_zero(metric):
    assert metric("otters", []) == 0
