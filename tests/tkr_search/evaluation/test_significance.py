import numpy as np
import pytest

from tkr_search.evaluation.significance import bootstrap_mean, paired_bootstrap

SCORES = np.random.default_rng(1).random(700).tolist()


def test_the_interval_of_a_mean_matches_the_normal_approximation():
    margin = 1.96 * np.std(SCORES) / np.sqrt(len(SCORES))
    mean, low, high = bootstrap_mean(SCORES)
    assert mean == pytest.approx(np.mean(SCORES))
    assert (mean - low, high - mean) == pytest.approx((margin, margin), rel=0.05)


def test_pairing_cancels_the_difficulty_of_questions():
    assert paired_bootstrap([score + 0.01 for score in SCORES], SCORES) == pytest.approx((0.01, 0.01, 0.01))


def test_equal_systems_are_not_told_apart():
    interval = paired_bootstrap(SCORES, SCORES[::-1])
    assert interval.low < 0 < interval.high


def test_the_seed_decides_the_interval():
    assert bootstrap_mean(SCORES, seed=3) == bootstrap_mean(SCORES, seed=3) != bootstrap_mean(SCORES, seed=4)


@pytest.mark.parametrize(("a", "b"), [([1.0], [1.0, 0.0]), ([], [])])
def test_unpaired_or_empty_scores_are_refused(a, b):
    with pytest.raises(ValueError, match="score"):
        paired_bootstrap(a, b)
