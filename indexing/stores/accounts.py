"""All the names of one account: a Bluesky handle and its DID, a Mastodon name with and without its host."""

import re
from collections.abc import Iterable

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.labels import (
    ALIAS,
    AUTHOR,
    QUOTED_AUTHOR,
    TEXT,
    author_key,
    by_account,
    label_span,
    value_counts,
)
from tkr_search.indexing.stores.protocol import Selection, Store

OWN_NAMES = (AUTHOR, ALIAS)


def _is_shared(name: str, aliases: Iterable[str]) -> bool:
    """Whether others may have this name too.

    Telegram shows a name that anyone may take, and a bare Mastodon name recurs on other hosts.
    """
    return any(alias.startswith(f"{name}@") or re.fullmatch(r"(user|channel)\d+", alias) for alias in aliases)


def has_shared_name(post: Post) -> bool:
    """Whether other accounts may show the same name as this post's author."""
    return _is_shared(post.author or "", post.aliases)


def _names(store: Store, label: str, selection: Selection) -> set[str]:
    return {each.key[1:] for each in value_counts(store.count_labels(selection, label_span(label)))}


def _hosted(store: Store, label: str, name: str, among: Selection) -> list[str]:
    counts = store.count_labels(among, label_span(label, f"{TEXT}{name}@"))
    return [each.key[1:] for each in value_counts(counts)]


def _with_its_host(store: Store, name: str, may_lack_host: bool) -> str:
    """The one name@host that the store has for a bare Mastodon name, or else the name.

    Raises if it has several.
    """
    bare = by_account([AUTHOR], [name])
    label, among = (ALIAS, Selection(labels=(bare,))) if store.has_label(bare) else (AUTHOR, Selection())
    if label == AUTHOR and not may_lack_host:
        return name
    hosted = _hosted(store, label, name, among)
    if label == AUTHOR and not hosted and not store.has_label(by_account([QUOTED_AUTHOR], [name])):
        hosted = _hosted(store, QUOTED_AUTHOR, name, among)
    if len(hosted) > 1:
        raise TkrError(f"{name} could be {' or '.join(hosted[:5])}; name one.")
    return hosted[0] if hosted and label == AUTHOR else name


def all_account_names(store: Store, authors: Iterable[str], *, may_lack_host: bool = True) -> set[str]:
    """The names given, and those that the store's posts show to be the same people's."""
    given = {_with_its_host(store, author_key(author)[1:], may_lack_host) for author in authors}
    own = Selection().with_labels(by_account(OWN_NAMES, given))
    aliases = _names(store, ALIAS, own)
    if not aliases:
        return given
    known = given | aliases
    shown = _names(store, AUTHOR, Selection().with_labels(by_account(OWN_NAMES, known))) - known
    # A shown name that others could have, or that also goes with another's alias, is not this person's alone.
    return known | {
        name
        for name in shown
        if not _is_shared(name, known)
        and _names(store, ALIAS, Selection().with_labels(by_account([AUTHOR], [name]))) <= known
    }
