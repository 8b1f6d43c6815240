"""From posts to a store, with an account of every one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Skip
from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Store, Writer
from tkr_search.indexing.workers import analyze_batches

# A post's cost in counts is its hashtags times its concepts. Instagram allows 30.
MOST_HASHTAGS = 100
_POSTS_PER_BATCH = 4000
_PLACES_PER_REASON = 5


@dataclass
class IndexReport:
    """`read` is the sum of the other counts. `skipped_at` names the first few places of each reason."""

    read: int = 0
    indexed: int = 0
    duplicates: int = 0
    replaced: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    skipped_at: list[dict[str, str | int | None]] = field(default_factory=list)

    def skip(self, reason: str) -> None:
        self.read += 1
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


class BadInput(TkrError):
    """Some input could not be read. `report` accounts for the rest, which is stored."""

    def __init__(self, cause: TkrError, report: IndexReport) -> None:
        super().__init__(f"{cause} (What could be read is indexed.)" if report.indexed else str(cause))
        self.report = report


def _add(writer: Writer, analyzed: Iterable[tuple[Post, Analysis | None]], report: IndexReport) -> None:
    kept = []
    for post, analysis in analyzed:
        if analysis is None:
            report.skip("not_english")
        elif len(analysis.hashtags) > MOST_HASHTAGS:
            report.skip("too_many_hashtags")
        else:
            kept.append((post, analysis))
    outcomes = writer.add(kept)
    report.read += len(kept)
    report.indexed += outcomes["indexed"]
    report.duplicates += outcomes["duplicates"]
    report.replaced += outcomes["replaced"]


def index_posts(
    store: Store,
    items: Iterable[Post | Skip],
    *,
    all_languages: bool = False,
    workers: int = 0,
    progress: Callable[[int], None] | None = None,
) -> IndexReport:
    """Pulls posts from `items` in batches, has them analysed, and writes them. If reading fails, what was
    read is kept, and BadInput carries the report."""
    report = IndexReport()
    faults: list[TkrError] = []

    def posts() -> Iterator[Post]:
        try:
            for item in items:
                if isinstance(item, Post):
                    yield item
                    continue
                report.skip(item.reason)
                if report.skipped[item.reason] <= _PLACES_PER_REASON:
                    report.skipped_at.append(item._asdict())
        except TkrError as fault:
            faults.append(fault)

    with store.writer() as writer:
        for batch, analyses in analyze_batches(batched(posts(), _POSTS_PER_BATCH), all_languages, workers):
            _add(writer, zip(batch, analyses, strict=True), report)
            if progress:
                progress(report.read)
    if faults:
        raise BadInput(faults[0], report)
    return report


def reindex(store: Store, *, workers: int = 0, progress: Callable[[int], None] | None = None) -> int:
    """Analyses the store's own posts again. All stay, whatever their language."""
    done = 0
    with store.writer(rebuild=True) as writer:
        for batch, analyses in analyze_batches(batched(store.scan(), _POSTS_PER_BATCH), True, workers):
            writer.add([(post, analysis) for post, analysis in zip(batch, analyses, strict=True) if analysis])
            done += len(batch)
            if progress:
                progress(done)
    return done
