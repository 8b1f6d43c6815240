"""Writers that add posts side by side, and the end of their round.

A sender holds the store's lock only to join the round. It has a lock and a journal of its own, and settles
the texts and hashtags that it touched as if it were alone. That is right unless another touched them too, or
it died. The last sender ends the round, or any other writer that takes the store's lock: it waits for the
senders, and takes those doubtful names into its own journal, to be counted anew.
"""

import uuid
from contextlib import closing

from tkr_search.indexing.stores.elastic.chains import Write
from tkr_search.indexing.stores.elastic.journal import KINDS, Journal, drop, entries
from tkr_search.indexing.stores.elastic.lock import WriteLock, is_any_renewed, wait_for_holders
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.rows import as_json
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database

_ROUND = "senders"
_MOST_DONE_PER_BUSY = 4  # or the round of senders that always overlap would never end


def _names(server: Server) -> list[str]:
    return server.documents(server.meta, [_ROUND]).get(_ROUND, {}).get("names", [])


def join(server: Server, write: Write) -> str:
    """Adds a sender to the round, and returns its name. Call it under the store's lock."""
    name = f"sender-{uuid.uuid4().hex}"
    write([{"_index": server.meta, "_id": _ROUND, "_source": {"names": [*_names(server), name]}}])
    return name


def will_another_settle(server: Server) -> bool:
    """Whether the round can be left to a sender that is still at work."""
    names = _names(server)
    busy = list(server.documents(server.meta, names))
    return len(names) - len(busy) < _MOST_DONE_PER_BUSY * len(busy) and is_any_renewed(server, busy)


def is_settling_due(server: Server) -> bool:
    """Whether to end the round. Not if all its senders are at work, as when another writer ended the last."""
    names = _names(server)
    return not names or len(server.documents(server.meta, names)) < len(names)


def hashtags_of_others(server: Server, name: str) -> set[str]:
    others = (other for other in _names(server) if other != name)
    found = (entry for other in others for _, entry in entries(server, other, "hashtags"))
    return {hashtag for entry in found for hashtag in entry.get("hashtags", ())}


@needing_temporary_space()
def _doubtful(server: Server, names: list[str]) -> list[list[str]]:
    """The texts, and the hashtags, that several senders touched, or one that did not settle them."""
    settled = []
    with closing(temporary_database()) as db:
        db.execute("CREATE TABLE touched (kind TEXT, name TEXT, sender INTEGER)")
        for sender, name in enumerate(names):
            for _, entry in entries(server, name):
                settled += [sender] if entry.get("is_settled") else []
                db.executemany(
                    "INSERT INTO touched SELECT ?, value, ? FROM json_each(?)",
                    [(kind, sender, as_json(entry[kind])) for kind in KINDS],
                )
        query = """SELECT name FROM touched WHERE kind = ? GROUP BY name
            HAVING min(sender) < max(sender) OR min(sender) NOT IN (SELECT value FROM json_each(?))"""
        return [[name for (name,) in db.execute(query, [kind, as_json(settled)])] for kind in KINDS]


def end_round(server: Server, journal: Journal, write: Write) -> None:
    """Waits for the senders, and moves what is in doubt to `journal`. Call it under the store's lock."""
    if not (names := _names(server)):
        return
    wait_for_holders(server, [WriteLock(server, name) for name in names])
    journal.doubt(*_doubtful(server, names))
    for name in names:
        drop(server, name, write)
    write([{"_op_type": "delete", "_index": server.meta, "_id": _ROUND}])
