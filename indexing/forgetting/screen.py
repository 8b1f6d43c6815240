"""What indexing does about forgotten and deleted posts, in whatever order they and their notices come."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from tkr_search.indexing.forgetting import marks, traces
from tkr_search.indexing.forgetting.marks import BY_NOTICE
from tkr_search.indexing.forgetting.removal import Request, carry_out
from tkr_search.indexing.forgetting.retweets import own_keys, labelled
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.accounts import OWN_NAMES, has_shared_name
from tkr_search.indexing.stores.labels import VERSION
from tkr_search.indexing.stores.protocol import Notes, Store, Writer

_MOST_WAITING = 50_000
_WORK_PER_WIPE = 10  # a wipe goes through the whole store, so a stream spends only a tenth of its time so


class Screen:
    """Keeps marked posts out, and gathers what must leave the store: the posts that notices name, and the
    retweets and quotations of a marked post that is seen for the first time.

    Unless it `heeds_notices`, those of earlier runs keep nothing out.
    """

    def __init__(self, store: Store, heeds_notices: bool) -> None:
        self._store, self._heeds_notices = store, heeds_notices
        self._requests: defaultdict[str, Request] = defaultdict(Request)
        self._waiting, self._has_traces, self._next_wipe = 0, False, 0.0

    @property
    def is_full(self) -> bool:
        return self._waiting >= _MOST_WAITING

    def note_deletions(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._requests[BY_NOTICE + marks.of_key(key)].keys.add(key)
            self._waiting += 1

    def screened(self, writer: Writer, posts: Sequence[Post]) -> Sequence[Post | str]:
        """Each post as it may be stored, or the reason why it may not: "forgotten" or "deleted"."""
        state = writer.recall([marks.IN_USE, *traces.NOTES])
        self._has_traces |= not state.keys().isdisjoint(traces.NOTES)
        if marks.IN_USE not in state:
            return posts

        def known(sought: Collection[str]) -> Notes:
            notes = writer.recall(list(sought)).items()
            heeded = {mark: list(filter(self._is_heeded, requests)) for mark, requests in notes}
            return {mark: requests for mark, requests in heeded.items() if requests}

        borne = [
            (marks.naming_post(post), marks.naming_author(post), marks.naming_original(post))
            for post in posts
        ]
        found = known({mark for kinds in borne for own in kinds for mark in own})
        marked = {at for at, kinds in enumerate(borne) if any(mark in found for own in kinds for mark in own)}
        # A post that forgetting left in the store is only like the forgotten one.
        staying = {(post.key, post.text) for post in self._store.find(keys={posts[at].key for at in marked})}
        seen = known({marks.of_content(posts[at], bool(posts[at].platform_id)) for at in marked})
        screened: list[Post | str] = [*marks.without_forgotten_fields(posts, known)]
        for at in marked:
            post = posts[at]
            by_post, by_author, by_original = (
                [found[mark] for mark in own if mark in found] for own in borne[at]
            )
            if (post.key, post.text) in staying and not by_author:
                continue
            is_deleted = all(own[-1].startswith(BY_NOTICE) for own in (*by_post, *by_author, *by_original))
            screened[at] = "deleted" if is_deleted else "forgotten"
            if marks.of_content(post, bool(post.platform_id)) not in seen:
                self._note_kept_out(post, by_post, by_author)
        return screened

    def _is_heeded(self, request: str) -> bool:
        return self._heeds_notices or not request.startswith(BY_NOTICE)

    def _note_kept_out(self, post: Post, by_post: list[list[str]], by_author: list[list[str]]) -> None:
        for request in {request for own in (*by_post, *by_author) for request in own}:
            self._requests[request].kept_out.append(post)
            self._waiting += 1
        names = [*post.aliases, *([post.author] if post.author and not has_shared_name(post) else [])]
        for request in {request for own in by_author for request in own}:
            self._requests[request].names.update(names)

    def remove_waiting(self) -> int:
        """Returns the number of posts removed, retweets among them. Call it while no writer is open."""
        if not (requests := self._requests):
            return 0
        self._requests, self._waiting, store = defaultdict(Request), 0, self._store
        with store.writer() as writer:
            keys = {key for each in requests.values() for key in each.keys}
            named = (*store.find(keys=keys), *labelled(store, [VERSION], keys))
            by_key = {key: post for post in named for key in own_keys(post)}
            for each in requests.values():
                each.stored = [by_key[key] for key in each.keys if key in by_key]
                each.stored += labelled(store, OWN_NAMES, each.names)
            removed = sum(carry_out(store, writer, requests))
            self._has_traces |= bool(writer.recall(traces.NOTES))
        return removed

    def wipe(self, *, only_if_due: bool = False) -> None:
        if self._has_traces and not (only_if_due and time.monotonic() < self._next_wipe):
            started = time.monotonic()
            self._has_traces = not traces.wipe(self._store)
            self._next_wipe = time.monotonic() + max(1, _WORK_PER_WIPE * (time.monotonic() - started))
