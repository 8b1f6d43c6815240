"""Samples, sheets as spreadsheets save them, and the intervals' coverage, on invented posts."""

import random
from collections import Counter
from importlib.metadata import version
from statistics import fmean

import pandas
import pytest
from scipy.stats import binomtest, hypergeom

from tkr_search import Corpus, TkrError
from tkr_search.concepts.estimates import Stratum, share_with_interval, stratify
from tkr_search.selection import collected_notes

_dice = random.Random(3)
POSTS = pandas.DataFrame(
    {
        "id": str(570306133677760513 + 4194304977 * at),
        "text": f"soup &amp; bread {at}",
        "line": ["Petrel", "Tern"][at % 2],
        "truth": (truth := "late" if _dice.random() < 0.3 else "fine"),
        "guess": truth if _dice.random() < 0.8 else "late",
    }
    for at in range(400)
)
TRUTH = dict(zip(POSTS.id, POSTS.truth, strict=True))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    with Corpus(tmp_path_factory.mktemp("estimates") / "posts.db", create=True) as opened:
        opened.add(POSTS.drop(columns=["truth", "guess"]))
        guesses = dict(zip(POSTS.id, POSTS.guess, strict=True))
        opened.set_fields([(post, {"guess": guesses[post.id]}) for post in opened], computed=True)
        yield opened


def labelled(corpus, seed=7, **conditions):
    return corpus.sample(80, seed, **conditions).to_frame().assign(label=lambda it: it.id.map(TRUTH))


def test_a_seed_draws_the_same_sample_and_estimate_from_any_store(corpus, location):
    with Corpus(location, create=True) as other:
        other.add(POSTS[::-1])
        sheet = labelled(corpus, where="line=Tern")
        assert [post.id for post in other.sample(90, 7, where="line=Tern")][:80] == list(sheet.id)
        assert other.estimate(sheet, predicted="guess", where="line=Tern") == corpus.estimate(
            sheet, predicted="guess", where="line=Tern"
        )
    assert set(sheet.line) == {"Tern"} and "guess" not in sheet
    assert len(set(sheet.id) & set(labelled(corpus, 8, where="line=Tern").id)) < 45


def test_the_commands_go_from_a_sheet_to_a_methods_sentence(corpus, tkr, monkeypatch):
    monkeypatch.setenv("TKR_STORE", corpus.name)
    drawing = ("sample", "-n", 80, "--seed", 20240131, "--where", "line=Tern")
    assert all(line in tkr("export").lines for line in tkr(*drawing).lines[:2])
    tkr(*drawing, "-o", "sheet.csv")
    sheet = pandas.read_csv("sheet.csv", dtype=str).assign(label=lambda it: it.id.map(TRUTH))
    assert sheet.text[0].startswith("soup & bread")
    sheet.loc[:2, "label"] = [" LATE ", "NA", " "]
    late = (sheet.label.str.strip().str.lower() == "late").sum()
    sheet.assign(id=[f"{int(id):.5E}" for id in sheet.id]).to_csv("saved.csv", sep=";", index=False)
    run = tkr("estimate", "saved.csv", "--where", "line=Tern", "--json")
    found = run.json
    assert [found[name] for name in ("posts", "labelled", "blank", "seed")] == [200, 78, 2, 20240131]
    assert {each["value"]: each["share"] for each in found["estimates"]} == pytest.approx(
        {"late": late / 78, "fine": 1 - late / 78}
    )
    assert "2 blank labels" in run.err
    sentence = tkr("estimate", "saved.csv", "--where", "line=Tern", "--predicted", "guess").out.splitlines()[
        -1
    ]
    told = (
        "78 posts",
        "sample of 80",
        "seed 20240131",
        "200 posts",
        "line=Tern",
        "`guess`",
        version("tkr-search"),
    )
    assert [part for part in told if part not in sentence] == []
    assert "had (--where line=Tern)" in tkr("estimate", "saved.csv").error
    assert "--label-column" in tkr("estimate", "saved.csv", "--label-column", "mood").error


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda id: id[:15] + "000", []),
        (lambda id: str(int(float(id))), []),
        (float, []),
        (lambda id: f"{int(id[:15]):,},000", []),
        (lambda id: f"'{id}", []),
        (lambda id: f'="{id}"', []),
        (lambda id: f"{int(id):.5E}".replace(".", ","), ["text"]),
    ],
)
def test_a_damaged_id_finds_its_post_if_only_one_fits(corpus, damage, kept):
    sheet = labelled(corpus)
    damaged = sheet[["label", *kept]].assign(id=sheet.id.map(damage))
    assert corpus.estimate(damaged, predicted="guess") == corpus.estimate(sheet, predicted="guess")


def test_a_sheet_that_would_mislead_is_refused(corpus):
    sheet = labelled(corpus)[["id", "label"]]
    for labels, cause in [
        (sheet.assign(id="5.70306E+17"), "rounded 80 ids"),
        (labelled(corpus, where="line=Tern")[["id", "label"]], "not the sample that seed 7"),
        (sheet[sheet.label == "fine"], "not the sample that seed 7"),
        (pandas.concat([sheet, sheet[:1].assign(label="other")]), f"different labels: {sheet.id[0]}"),
        (sheet.replace("fine", ""), "If a blank means no"),
        (sheet.assign(label=None), "No row has both"),
        (pandas.concat([labelled(corpus, seed, where="line=Tern") for seed in (1, 2)]), "had .--where line"),
        (sheet[:0], "no rows"),
        (sheet.rename(columns={"id": "post"}), "no column 'id'"),
    ]:
        with pytest.raises(TkrError, match=cause):
            corpus.estimate(labels)


def test_rows_outside_the_selection_are_named_and_the_rest_is_its_sample(corpus):
    sheet = labelled(corpus)
    with collected_notes() as notes:
        found = corpus.estimate(pandas.concat([sheet, sheet[:5]]), where="line=Tern")
        assert corpus.estimate(dict(list(TRUTH.items())[:50])).seed is None
    assert (found.posts, found.labelled, found.seed) == (200, (sheet.line == "Tern").sum(), 7)
    assert "whose post another row has" in notes[0] and "only if they are a random" in notes[2]
    assert sheet[sheet.line != "Tern"].id.iloc[0] in notes[1]
    rounded = sheet.assign(id=[f"{int(id):.5E}" for id in sheet.id])
    assert corpus.estimate(rounded, where="line=Tern").estimates == found.estimates
    for each in corpus.estimate(TRUTH, predicted="guess").estimates:
        assert each.low == each.share == each.high == (POSTS.truth == each.value).mean()


def test_predictions_may_be_missing_by_chance_but_not_for_all_but_the_sample(corpus):
    sheet = labelled(corpus)
    half = ((post, {"half": TRUTH[post.id]}) for post in list(corpus.posts(where="line=Tern")))
    corpus.set_fields(
        [*half, *((post, {"own": TRUTH[post.id]}) for post in corpus.sample(80, 7))], computed=True
    )
    others = sheet[sheet.line == "Petrel"]
    late = (POSTS[POSTS.line == "Tern"].truth == "late").mean() + (others.label == "late").mean()
    assert corpus.estimate(sheet, predicted="half").estimates[1].share == pytest.approx(late / 2)
    with pytest.raises(TkrError, match="320 posts have no prediction"):
        corpus.estimate(sheet, predicted="own")


def test_a_label_that_is_nearly_too_rare_for_a_stratum_gets_no_bias():
    dice, labels = random.Random(5), ["rare"] * 33 + ["other"] * 967
    samples = ([(label, label) for label in dice.sample(labels, 300)] for _ in range(300))
    shares = [share_with_interval(stratify(Counter(labels), each), "rare")[0] for each in samples]
    assert fmean(shares) == pytest.approx(0.033, rel=0.04)


def test_in_a_large_collection_the_interval_is_wilsons():
    _, *bounds = share_with_interval([Stratum(10**9, Counter(yes=40, no=260))], "yes")
    assert bounds == pytest.approx(list(binomtest(40, 300).proportion_ci(method="wilson")), abs=1e-6)


@pytest.mark.parametrize("posts", [330, 1000, 15_000])
def test_a_rare_labels_interval_holds_the_truth(posts):
    bounds = [share_with_interval([Stratum(posts, Counter(yes=x, no=300 - x))], "yes")[1:] for x in range(60)]
    for having in range(1, posts // 20, 1 + posts // 3000):
        held = [x for x, (low, high) in enumerate(bounds) if low <= having / posts <= high]
        assert hypergeom.pmf(held, posts, having, 300).sum() > 0.93, having


@pytest.mark.parametrize(("right", "most_width"), [(0.99, 0.6), (0.8, 0.8), (0.2, 1.0), (0.0, 1.03)])
def test_a_classifier_narrows_intervals_and_lends_them_no_bias(right, most_width):
    dice = random.Random(4)
    labels = dice.choices("abcd", [60, 25, 14, 1], k=5000)
    pairs = [(label if dice.random() < right else dice.choice("aaaabbcz"), label) for label in labels]
    predictions, held, widths = Counter(guess for guess, _ in pairs), Counter(), []
    truth = {label: labels.count(label) / 5000 for label in "abcd"}
    for _ in range(400):
        strata = stratify(predictions, sample := dice.sample(pairs, 300))
        found = {label: share_with_interval(strata, label) for label in "abcd"}
        held.update(label for label, (_, low, high) in found.items() if low <= truth[label] <= high)
        assert sum(share for share, *_ in found.values()) == pytest.approx(1)
        _, low, high = share_with_interval([Stratum(5000, Counter(label for _, label in sample))], "b")
        widths.append((found["b"][2] - found["b"][1]) / (high - low))
    assert min(held[label] for label in "abcd") >= 0.925 * 400 and fmean(widths) < most_width
