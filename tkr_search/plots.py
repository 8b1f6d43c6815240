"""Results as figures for a paper. It needs the `plot` extra."""

import logging
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
from matplotlib import dates, rc_context, ticker
from matplotlib.figure import Figure

from tkr_search.concepts.contrast import Side
from tkr_search.concepts.counts import Count, Tally
from tkr_search.concepts.summary import Summary
from tkr_search.output_files import whole_or_nothing
from tkr_search.selection import listed
from tkr_search.themes import Themes
from tkr_search.wording import counted, in_bins, readable_time, without_controls

Plottable = Sequence[Summary | Side] | Tally | Themes
_STYLE: Any = {
    "text.parse_math": False,  # users' text has dollar signs
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tkr",
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "figure.constrained_layout.use": True,
}
_COLOUR = "#2a7f9e"
_WIDTH, _PER_BAR, _AROUND = 6.5, 0.22, 0.9  # inches
_MOST_BARS, _MOST_PANELS = 40, 12
_LONGEST_LABEL = 45
_log = logging.getLogger("tkr")


def _label(text: object) -> str:
    plain = without_controls(text)
    return plain if len(plain) <= _LONGEST_LABEL else f"{plain[: _LONGEST_LABEL - 1]}…"


def _title(axes: Any, text: str) -> None:
    axes.set_title(textwrap.fill(without_controls(text), 70, max_lines=3), loc="left")


def _bars(axes: Any, values: Sequence[tuple[object, float]], unit: str, form: str) -> None:
    drawn = axes.barh(range(len(values)), [each for _, each in values], color=_COLOUR, height=0.7)
    axes.bar_label(drawn, fmt=form, padding=3, fontsize=8)
    axes.set_yticks(range(len(values)), [_label(name) for name, _ in values])
    axes.set(xlabel=unit, ylim=(len(values) - 0.4, -0.6), xmargin=0.12)
    axes.tick_params(left=False)
    if unit == "posts":
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))


def _concepts_figure(results: Sequence[Summary | Side]) -> Figure | None:
    if not (shown := [each for each in results if each.concepts][:_MOST_PANELS]):
        return None
    heights = [_AROUND + _PER_BAR * min(len(each.concepts), _MOST_BARS) for each in shown]
    figure = Figure(figsize=(_WIDTH, sum(heights)))
    for axes, each in zip(
        figure.subplots(len(shown), squeeze=False, height_ratios=heights)[:, 0], shown, strict=True
    ):
        unit, form = ("G²", "{:,.0f}") if isinstance(each, Side) else ("TF-IDF", "{:.3f}")
        _bars(axes, [(one.concept, one.score) for one in each.concepts[:_MOST_BARS]], unit, form)
        _title(axes, f"{each.in_words()} ({counted(each.posts, 'post')})")
    return figure


def _name(count: Count) -> str:
    return " · ".join(listed(count.value))


def _counts_figure(tally: Tally) -> Figure | None:
    if not tally.counts:
        return None
    shown = tally.counts if tally.is_by_time else tally.counts[:_MOST_BARS]
    figure = Figure(figsize=(_WIDTH, 2.8 if tally.is_by_time else _AROUND + _PER_BAR * len(shown)))
    axes: Any = figure.subplots()
    unit, heights = tally.sum_of or "posts", [each.posts if each.sum is None else each.sum for each in shown]
    if tally.is_by_time:
        starts = numpy.array([numpy.datetime64(str(each.value)) for each in shown])
        left, right = (dates.date2num(each.astype("datetime64[s]")) for each in (starts, starts + 1))
        # The outline keeps a bar visible that is thinner than a line.
        style = {"color": _COLOUR, "edgecolor": _COLOUR, "linewidth": 0.3, "align": "edge"}
        axes.bar(left, heights, 0.85 * (right - left), **style)
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator())
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
        axes.set(xlabel=tally.timezone, ylabel=f"{unit} per {tally.by}")
    else:
        _bars(axes, list(zip(map(_name, shown), heights, strict=True)), unit, "{:,.12g}")
    cut = f"; {len(shown):,} of {tally.values:,} values" if len(shown) < tally.values else ""
    missing = f"; {tally.missing:,} have none" if tally.missing else ""
    _title(axes, f"{counted(tally.posts, 'post')} by {' and '.join(tally.dimensions)}{missing}{cut}")
    return figure


def _themes_figure(found: Themes) -> Figure | None:
    if not (shown := found.themes[:_MOST_BARS]):
        return None
    figure = Figure(figsize=(_WIDTH, _AROUND + _PER_BAR * len(shown)))
    periods, trends = found.trends()
    sizes, *over_time = figure.subplots(1, 1 + (len(periods) > 1), sharey=True, squeeze=False)[0]
    _bars(sizes, [(f"{each.theme}. {each.name}", each.posts) for each in shown], "posts", "{:,.0f}")
    for axes in over_time:
        for row, trend in enumerate(trends[:_MOST_BARS]):
            heights = numpy.array(in_bins(trend, 60)) / max(1, *in_bins(trend, 60))
            edges = numpy.linspace(0, 1, len(heights) + 1)
            axes.stairs(row + 0.35 - 0.7 * heights, edges, baseline=row + 0.35, fill=True, color=_COLOUR)
        axes.set_xticks([0, 1], [readable_time(periods[at]).replace(" ", "\n") for at in (0, -1)], fontsize=7)
        axes.set(xlabel="trend, each to its own scale")
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
    undated = f"; {found.undated:,} with no date are in no trend" if found.undated and over_time else ""
    unassigned = f"; {found.unassigned:,} are in no theme" if found.unassigned else ""
    title = f"Themes of {found.in_words()} ({counted(found.posts, 'post')}{unassigned}{undated})"
    figure.suptitle(textwrap.fill(without_controls(title), 90, max_lines=3), fontsize=9)
    return figure


def save_plot(result: Plottable, path: Path) -> bool:
    """Draws concepts, counts or themes, in the format of the path's suffix. False if the result is empty."""
    with rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if isinstance(result, Tally):
            figure = _counts_figure(result)
        else:
            figure = _themes_figure(result) if isinstance(result, Themes) else _concepts_figure(result)
        if figure:
            with whole_or_nothing(path) as file:
                figure.savefig(file, format=path.suffix[1:].lower())
    if path.suffix.lower() != ".svg" and any("missing from" in str(each.message) for each in caught):
        _log.warning("The font lacks some of the characters; an .svg leaves them to its viewer.")
    return bool(figure)
