"""From a request's selection to the conditions that `Corpus` takes, and the slow results kept for them.

Beside the conditions of every command, a request may name periods, a theme and a concept. They become a
period and `Subset`s here, once, so that every route acts on the same posts.
"""

import threading
from collections.abc import Awaitable, Callable, Hashable
from inspect import Parameter, Signature
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qs

from fastapi import HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError

from tkr_search.corpus import Corpus
from tkr_search.results import Themes
from tkr_search.selection import BadSelection, Conditions, Subset, select
from tkr_search.web.queues import ModelWork
from tkr_search.web.shapes import NO_THEME, Selecting

T = TypeVar("T")
_KEPT = 8  # results of each kind
_LISTS = ("author", "language", "where", "at", "concept_of")
_HOUR_LENGTH = len("2025-03-04T09")


def checked(corpus: Corpus, conditions: Conditions) -> Conditions:
    """Returns the conditions if they are valid. An unknown hashtag raises: an empty reply hides a typo."""
    corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(conditions.get("hashtag")):
        raise unknown
    return conditions


def _as_list(values: Any) -> list[Any]:
    return [values] if isinstance(values, str) and values else list(values or ())


def _key(conditions: Conditions) -> Hashable:
    return tuple(
        (name, tuple(_as_list(value)) if name in _LISTS else value)
        for name, value in sorted(conditions.items())
    )


def _during(conditions: Conditions, periods: list[str]) -> Conditions:
    """The conditions, with the time that their own period shares with each of these."""
    zone = conditions.get("timezone")
    spans = [select(since=conditions.get("since"), until=conditions.get("until"), timezone=zone)]
    for run in periods:
        first, last = run.partition("/")[0], run.rpartition("/")[2]
        spans.append(select(since=first, until=last + ":59:59" * (len(last) == _HOUR_LENGTH), timezone=zone))
    since = max(span.since for span in spans if span.since)
    until = min(span.until for span in spans if span.until)
    if since > until:
        raise BadSelection("The selection's dates and periods have no time in common; take one of them away.")
    return conditions | {"since": since, "until": until}


def _scope(text: str) -> Selecting:
    given = parse_qs(text)
    try:
        return Selecting.model_validate(
            {name: values if name in _LISTS else values[0] for name, values in given.items()}
        )
    except ValidationError as error:
        raise BadSelection(
            "The selection in which a theme or a concept was chosen cannot be read."
        ) from error


class Selections:
    """Resolves selections. It keeps the latest few themes, briefs and concepts until the store changes."""

    def __init__(self, corpus: Corpus, model_work: ModelWork) -> None:
        self._corpus, self._model_work = corpus, model_work
        self._kept: dict[str, dict[Hashable, Any]] = {}
        self._revision: str | None = None
        self._keeping = threading.Lock()

    async def conditions(self, given: Selecting) -> Conditions:
        """The conditions that select the same posts. `since` and `until` take in the periods `at`."""
        typed: Any = given.model_dump(include=set(Conditions.__annotations__))

        async def within(scope: str | None) -> Conditions:
            return typed if scope is None else await self.conditions(_scope(scope))

        subsets = []
        if given.theme:
            subsets.append(await self._theme(given.theme.partition(" ")[0], await within(given.theme_of)))
        if given.concept:
            sides = [await within(scope) for scope in _as_list(given.concept_of) or [None]]
            subsets.append(await self._concept(given.concept, sides))
        conditions = _during(typed, _as_list(given.at)) if given.at else typed
        return conditions | {"where": [*_as_list(given.where), *subsets]} if subsets else conditions

    async def _theme(self, id: str, among: Conditions) -> Subset:
        themes = await self.themes(among)
        if not (theme := themes.with_id(id)) and id != NO_THEME:
            raise HTTPException(
                410, "That theme is gone, since the posts in which it was found have changed."
            )
        name = f'the theme "{theme.name}"' if theme else "no theme"

        def subset() -> Subset:
            return self._corpus.subset(name, (post for post, own in themes.assigned() if own is theme))

        return await self.kept("theme", (id,), [among], subset)

    async def _concept(self, concept: str, sides: list[Conditions]) -> Subset:
        return await self.kept("concept", (concept,), sides, lambda: self._corpus.holding(concept, *sides))

    async def themes(self, among: Conditions, n: int | None = None) -> Themes:
        await run_in_threadpool(checked, self._corpus, among)
        return await self.kept("themes", (n,), [among], lambda: self._corpus.themes(n, **among), models=True)

    async def kept(
        self,
        kind: str,
        options: tuple[Hashable, ...],
        selections: list[Conditions],
        work: Callable[[], T],
        models: bool = False,
    ) -> T:
        """The result of `work`, which is done only if the store has changed or none is kept for that key."""
        revision = await run_in_threadpool(self._corpus.revision)
        key = (*options, *map(_key, selections))
        with self._keeping:
            if revision != self._revision:
                self._revision, self._kept = revision, {}
            kept = self._kept.setdefault(kind, {})
            if key in kept:
                kept[key] = kept.pop(key)
                return kept[key]

        def done() -> T:
            if (result := kept.get(key)) is None:  # it may have been done while this waited for its turn
                result = work()
            with self._keeping:
                kept[key] = result
                if len(kept) > _KEPT:
                    del kept[next(iter(kept))]
            return result

        return await (self._model_work.run(kind, done) if models else run_in_threadpool(done))


def selection_in_url(prefix: str = "", **fixed: Any) -> Callable[..., Awaitable[Conditions]]:
    """A FastAPI dependency that reads a selection from the URL, where its names have that prefix.

    `fixed` has the annotation of any name that the route reads in another way.
    """
    names = {name if name == "timezone" else prefix + name: name for name in Selecting.model_fields}

    async def selected(request: Request, **given: Any) -> Conditions:
        for name in (*(name for name in names if names[name] not in _LISTS), "sum"):
            if len(request.query_params.getlist(name)) > 1:
                raise BadSelection(f"Give `{name}` once; a second would replace the first.")
        selections: Selections = request.app.state.selections
        return await selections.conditions(Selecting(**{names[name]: each for name, each in given.items()}))

    def parameter(name: str) -> Parameter:
        if name in fixed:
            return Parameter(name, Parameter.KEYWORD_ONLY, annotation=fixed[name])
        field = Selecting.model_fields[names[name]]
        kind = list[str] | None if field.annotation == str | list[str] | None else field.annotation
        described = Annotated[(kind, *field.metadata, Query(description=field.description))]  # type: ignore[valid-type]
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=described)

    request = Parameter("request", Parameter.KEYWORD_ONLY, annotation=Request)
    selected.__signature__ = Signature([request, *map(parameter, names)])  # type: ignore[attr-defined]
    return selected
