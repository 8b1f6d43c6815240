"""Concepts that are one in a given set of posts: a surname and its full name, or a name in two languages.

No text holds both of such a pair, so their counts add up.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

from tkr_search.indexing.stores.protocol import ConceptCount, Counts
from tkr_search.indexing.text.cleanup import without_accents
from tkr_search.indexing.text.lexicon import surname_key
from tkr_search.indexing.text.spellings import GUESSED, run_together

JOINED_AMONG = 128  # the most frequent concepts
_FEWEST_TEXTS = 3
# The full name must be most of the longer concepts with that word, and no rarity beside either of its words,
# as "dallas texas" is.
_SHARE_OF_LONGER = 0.75
_SHARE_OF_A_WORD = 0.15


def _in_two_languages(concepts: Sequence[ConceptCount]) -> dict[str, str]:
    """Joins for the same words under two keys, as arise where languages stem a word differently."""
    first_key: dict[str, str] = {}
    joins: dict[str, str] = {}
    for each in concepts:
        words = without_accents(run_together(each.concept))
        if first_key.setdefault(words, each.key) != each.key:
            joins[each.key] = first_key[words]
    return joins


def _surnames(concepts: Sequence[ConceptCount]) -> dict[str, str]:
    """Joins from a surname to the one full name that it clearly stands for."""
    by_key, by_words = {each.key: each for each in concepts}, {each.concept: each.texts for each in concepts}
    in_longer: Counter[str] = Counter()
    for each in concepts:
        in_longer.update(dict.fromkeys(each.concept.split(), each.texts) if " " in each.concept else {})
    joins: dict[str, str] = {}
    for full in concepts:
        first, _, last = full.concept.partition(" ")
        # A hashtag's guessed words are a slogan, not a name.
        is_written = not all(spelling.startswith(GUESSED) for spelling in full.spellings)
        short = by_key.get(surname_key(full.concept) or "")
        if is_written and full.texts >= _FEWEST_TEXTS and short:
            beside = max(short.texts, by_words.get(first, 0))
            is_clear = full.texts >= max(_SHARE_OF_LONGER * in_longer[last], _SHARE_OF_A_WORD * beside)
            joins |= {short.key: full.key} if is_clear else {}
    return joins


def find_aliases(concepts: Sequence[ConceptCount]) -> dict[str, str]:
    """Maps the key of each alias to that of its concept. `concepts` must come most frequent first."""
    languages = _in_two_languages(concepts[:JOINED_AMONG])
    surnames = _surnames([each for each in concepts[:JOINED_AMONG] if each.key not in languages])
    return {key: surnames.get(other, other) for key, other in languages.items()} | surnames


def merge_aliases(counts: Counts, joins: Mapping[str, str]) -> Counts:
    """The counts, with each alias added to its concept."""
    if not joins:
        return counts
    groups = defaultdict(list)
    for each in counts.concepts:
        groups[joins.get(each.key, each.key)].append(each)
    merged = [_as_one(key, group) for key, group in sorted(groups.items())]
    return counts._replace(concepts=sorted(merged, key=attrgetter("texts"), reverse=True))


def _as_one(key: str, group: list[ConceptCount]) -> ConceptCount:
    if len(group) == 1:
        return group[0]._replace(key=key)
    name = min(group, key=lambda each: each.key != key).concept
    spellings = {spelling: texts for each in group for spelling, texts in each.spellings.items()}
    return ConceptCount(key, name, sum(each.texts for each in group), spellings)
