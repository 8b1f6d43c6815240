"""Each label's share of a selection, with a 95% interval, from a labelled random sample.

A classifier's labels narrow the intervals by prediction-powered inference (Angelopoulos et al. 2023):

    share = mean of f over all posts + mean of (label - f) over the sample

Here f is a prediction calibrated on the sample: the label's share among the sampled posts with the same
prediction. The second mean is then 0, and the first is the post-stratified estimate. So a classifier's bias
cancels, a useless one does next to no harm, its labels may have other names, and the shares add up to 1.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, NamedTuple

from tkr_search.concepts.sheets import (
    BadSheet,
    PostFinder,
    Row,
    as_options,
    lot,
    named,
    recorded_draw,
    seed_of,
)
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.stores.labels import label_key, labels_named, sort_key
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.selection import Described, note, require_field
from tkr_search.tables import Table
from tkr_search.wording import counted

_Z = 1.959964
# Wilson's interval is too short near 0. These are Poisson's lower bounds for 1, 2 and 3 cases (Brown, Cai and
# DasGupta 2001).
_FEW_CASES = {1: 0.0513, 2: 0.3554, 3: 0.8177}
_FEWEST_IN_A_STRATUM, _FEWEST_DRAWN = 10, 3
_MOST_SKIPPED = 0.1
_NOT_BY_CHANCE = 1e-7


@dataclass(frozen=True)
class Estimate:
    """A label's `share` of all posts, between `low` and `high`. So many `labelled` posts have it."""

    value: str
    share: float
    low: float
    high: float
    labelled: int


@dataclass(frozen=True)
class Estimates(Table):
    """The shares among a selection's `posts`, from so many `labelled` ones.

    `blank` rows had no label, and those `left_out` named no post of the selection. `methods` says in one
    sentence how the numbers came about.
    """

    posts: int
    labelled: int
    estimates: list[Estimate]
    blank: int
    left_out: int
    seed: int | None
    predicted: str | None
    methods: str

    def rows(self) -> Iterable[dict[str, Any]]:
        return map(vars, self.estimates)


class Stratum(NamedTuple):
    """A number of posts, and the labels of the sampled ones among them."""

    posts: int
    labels: Counter[str]


def _wilson_margin(share: float, variance: float, cases: int) -> float:
    """How far the truth may lie below a share that has that variance, and rests on so many cases."""
    if not variance:
        return 0.0
    size = share * (1 - share) / variance
    spread = _Z * math.sqrt(variance + (_Z / (2 * size)) ** 2)
    margin = share - (share + _Z**2 / (2 * size) - spread) / (1 + _Z**2 / size)
    return max(margin, (cases - _FEW_CASES.get(cases, cases)) * math.sqrt(variance / cases))


def _lower_bound(strata: Sequence[tuple[int, int, int]]) -> int:
    """The fewest posts that may have a label, from each stratum's numbers of cases, sampled posts and posts.

    Of two margins it takes the wider. The strata's own, added in squares (Zou and Donner's MOVER), allow for
    errors of a classifier that the sample missed. That of the whole share is right for a rare label.
    """
    total = having = variance = squares = 0.0
    for cases, sampled, posts in strata:
        share, unseen = cases / sampled, (posts - sampled) / max(1, posts - 1)
        own = share * (1 - share) / sampled * unseen
        margin = _wilson_margin(share, own, cases) if share < 1 else 1 - sampled / (sampled + _Z**2 * unseen)
        total, having = total + posts, having + posts * cases / sampled
        variance, squares = variance + posts**2 * own, squares + (posts * margin) ** 2
    seen = sum(cases for cases, *_ in strata)
    whole = total * _wilson_margin(having / total, variance / total**2, seen)
    return max(seen, math.floor(having - max(whole, math.sqrt(squares))))


def share_with_interval(strata: Sequence[Stratum], label: str) -> tuple[float, float, float]:
    """The label's share and its bounds, which are whole numbers of posts."""
    sizes = [(each.labels[label], each.labels.total(), each.posts) for each in strata]
    others = [(sampled - cases, sampled, posts) for cases, sampled, posts in sizes]
    total = sum(each.posts for each in strata)
    having = sum(posts * cases / sampled for cases, sampled, posts in sizes)
    return having / total, _lower_bound(sizes) / total, (total - _lower_bound(others)) / total


def _is_too_few(cases: int, expected: float) -> bool:
    """Whether chance cannot explain so few cases, by Poisson's distribution."""
    chance = math.exp(-expected) * sum(expected**each / math.factorial(each) for each in range(cases + 1))
    return chance < _NOT_BY_CHANCE


def stratify(posts: Mapping[str, int], sampled: Iterable[tuple[str, str]]) -> list[Stratum]:
    """A stratum for each prediction, from their numbers of `posts` and pairs of a prediction and a label.

    Those too small to tell a share are joined. Raises BadSheet if the sample has far too few of one.
    """
    labels: dict[str, Counter[str]] = {prediction: Counter() for prediction in sorted(posts)}
    for prediction, label in sampled:
        labels[prediction][label] += 1
    rate = sum(own.total() for own in labels.values()) / sum(posts.values())
    for name, own in labels.items():
        if own.total() < _FEWEST_IN_A_STRATUM and _is_too_few(own.total(), expected := rate * posts[name]):
            raise BadSheet(
                f"{posts[name]:,} posts have {'the same' if name else 'no'} prediction, but only "
                f"{own.total()} of the labelled ones, where about {expected:.0f} should. Store predictions "
                "for the whole selection, and label rows whatever theirs are."
            )

    def is_small(stratum: Stratum) -> bool:
        # By the number drawn, a stratum would be joined just when the sample understates it.
        return rate * stratum.posts < _FEWEST_IN_A_STRATUM or stratum.labels.total() < _FEWEST_DRAWN

    strata = [Stratum(posts[name], own) for name, own in labels.items()]
    strata.sort(key=lambda each: (is_small(each), -each.posts))
    while len(strata) > 1 and any(map(is_small, strata[-2:])):
        last, other = strata.pop(), strata.pop()
        strata.append(Stratum(last.posts + other.posts, last.labels + other.labels))
    return strata


def _prediction(post: Post, field: str | None) -> str:
    return "".join(map(label_key, labels_named(post, field))) if field else ""


def _labels_by_post(rows: Sequence[Row], posts: Sequence[Post | None]) -> dict[str, tuple[Post, str]]:
    """Each labelled post with its label, by its key."""
    labelled: dict[str, tuple[Post, str]] = {}
    repeated, disputed = list[str](), list[str]()
    for row, post in zip(rows, posts, strict=True):
        if not (post and row.label):
            continue
        if post.key in labelled:
            agrees = sort_key(labelled[post.key][1]) == sort_key(row.label)
            (repeated if agrees else disputed).append(row.id)
        labelled.setdefault(post.key, (post, row.label))
    if disputed:
        raise BadSheet(f"Rows give one post different labels: {named(disputed)}. Settle on one for each.")
    if repeated:
        note(f"Left out {counted(len(repeated), 'row')} whose post another row has: {named(repeated)}.")
    return labelled


def _unknown_rows(store: Store, absent: Sequence[Row], keys: Sequence[str]) -> int:
    """How many of the rows that name no selected post are not known to be about another."""
    stored, selected = {post.id for post in store.find([row.id for row in absent])}, set(keys)
    return len({row.id for row in absent if not row.key or row.key in selected} - stored)


def _checked_seed(
    keys: list[str], drawn: list[str], rows: Sequence[Row], unknown: int, seed: int | None, options: str
) -> int | None:
    """The seed that drew the sample. Raises BadSheet if it did not draw it from all the selection's `keys`.

    Each of the `unknown` rows, whose id no post has, may stand for a post that the sample seems to lack.
    """
    if len(drawn) == len(keys):
        return None
    recorded_seed, recorded_options = recorded_draw(rows) or (None, options)
    seed, is_same = recorded_seed if seed is None else seed, recorded_options == options
    if seed is None and (seed := seed_of(drawn)) is None:
        if not is_same:
            raise BadSheet(
                f"Give the selecting options that `tkr sample` had ({recorded_options or 'none'})."
            )
        note(
            "No seed is known to draw these posts; give --seed if `tkr sample` did. The estimate holds "
            f"only if they are a random sample of all {len(keys):,} posts."
        )
        return None
    last = max(lot(key, seed) for key in drawn)
    skipped = sum(lot(key, seed) <= last for key in keys) - len(drawn) - unknown
    if skipped > _MOST_SKIPPED * len(drawn) * is_same:
        drew = "" if is_same else f" ({recorded_options or 'none'})"
        raise BadSheet(
            f"The rows are not the sample that seed {seed} draws from these {len(keys):,} posts: it has "
            f"{skipped:,} others. Give the seed and the selecting options that `tkr sample` had{drew}, and "
            "keep unlabelled rows. If posts were added since, draw again and label the new rows."
        )
    if skipped > 0:
        note(f"The rows lack {counted(skipped, 'post')} that seed {seed} draws from this selection.")
    return seed


def _methods(found: Estimates, options: str) -> str:
    posts = f"{found.posts:,} posts " + (f"selected by `{options}`" if options else "in the collection")
    sample = f"{found.labelled + found.blank:,}"
    if found.labelled + found.blank == found.posts:
        drawn = f"all {posts}"
    elif found.seed is None:
        drawn = f"a sample of {sample} (assumed random; seed not recorded) of the {posts}"
    else:
        drawn = f"a simple random sample of {sample} (seed {found.seed}) of the {posts}"
    method = "Wilson intervals with a finite-population correction"
    if found.predicted:
        method = (
            f"prediction-powered inference (Angelopoulos et al. 2023) on the field `{found.predicted}`, "
            f"calibrated by post-stratification, and combined {method}"
        )
    shares = "; ".join(
        f"{it.value} {it.share:.1%} (95% CI {it.low:.1%} to {it.high:.1%})" for it in found.estimates
    )
    if found.blank:
        others = counted(found.blank, "other")
        drawn = f"{found.labelled:,} posts among {drawn}, taking the {others} as missing at random"
    tool = f"tkr-search {version('tkr-search')}"
    return f"We labelled {drawn}, and estimated shares with {tool}, using {method}: {shares}."


def estimate(
    store: Store,
    selection: Selection,
    described: Described,
    rows: Sequence[Row],
    predicted: str | None,
    seed: int | None,
) -> Estimates:
    """Estimates each label's share of the selection from the sheet's rows. Raises BadSheet."""
    if field := predicted and field_key(predicted).removeprefix("fields."):
        require_field(store, field)
    finder, keys, predictions = PostFinder(rows), [], Counter[str]()
    for post in store.scan(selection):
        finder.consider(post)
        keys.append(post.key)
        predictions[_prediction(post, field)] += 1
    posts = finder.found(rows)
    labelled, drawn = _labels_by_post(rows, posts), list(dict.fromkeys(post.key for post in posts if post))
    if absent := [row.id for row, post in zip(rows, posts, strict=True) if not post]:
        note(f"Left out {counted(len(absent), 'row')} whose id is not in the selection: {named(absent)}.")
    if not labelled:
        raise BadSheet("No row has both a label and the id of a post of the selection; fill in the labels.")
    spellings = Counter(label for _, label in labelled.values())
    names = {sort_key(label): label for label in sorted(spellings, key=lambda it: (spellings[it], it))}
    if blank := len(drawn) - len(labelled):
        blanks = [post.id for post in posts if post and post.key not in labelled]
        if len(names) == 1:
            raise BadSheet(
                f"Every label is {min(spellings)!r} or blank. If a blank means no, write that in it."
            )
        note(
            f"Left out {counted(blank, 'blank label')} (empty or NA), as if blank by chance: {named(blanks)}."
        )
    unknown = _unknown_rows(store, [row for row, post in zip(rows, posts, strict=True) if not post], keys)
    seed = _checked_seed(keys, drawn, rows, unknown, seed, options := as_options(described))
    pairs = [(_prediction(post, field), sort_key(label)) for post, label in labelled.values()]
    strata, cases = stratify(predictions, pairs), Counter(label for _, label in pairs)
    if field and len(strata) == 1:
        note(f"{field} narrows nothing: it needs two values that are common in the sample.")
    elif field and all(prediction == label for prediction, label in pairs):
        note(f"{field} equals every label. If it was learned from them, the intervals are too narrow.")
    shares = (Estimate(name, *share_with_interval(strata, key), cases[key]) for key, name in names.items())
    ordered = sorted(shares, key=lambda each: (-each.share, each.value))
    found = Estimates(
        len(keys), len(labelled), ordered, blank, len(absent), seed, field if strata[1:] else None, ""
    )
    return replace(found, methods=_methods(found, options))
