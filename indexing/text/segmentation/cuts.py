"""What letter case and digits say about cutting a tag between two characters."""

import re
from collections.abc import Container
from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

CUT_KINDS = (
    "after_capital", "after_capitals", "after_first_letter", "after_mc", "after_number", "before_capital",
    "before_last_letter", "before_number", "between_capitals_and_word", "between_letter_and_number",
    "inside_number", "inside_spelling", "lower", "lower_in_cased_tag", "upper", "upper_in_cased_tag",
)  # fmt: skip

_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "0" * 10)
_KEYS = str.maketrans(ascii_uppercase + digits, ascii_lowercase + "0" * 10)
_HUMP_PAIR = re.compile(r"(?=((?:[A-Z]|^)[a-z]+)([A-Z][a-z]+|[A-Z]+(?![a-z])))")


def lookup_key(run: str) -> str:
    """Lower case with every digit as 0, so that "21st" and "31st" are one word to the model."""
    return run.translate(_KEYS)


def cut_kinds(run: str, spellings: Container[str]) -> list[str]:
    """The kind of cut before each character but the first.

    `spellings` are words that people write with a capital inside, such as "YouTube".
    """
    shape = run.translate(_SHAPES)
    kinds = list(_kinds_of_shape(shape))
    if "aA" in shape:
        for humps in _HUMP_PAIR.finditer(run):
            if humps[1] == "Mc":
                kinds[humps.end(1) - 1] = "after_mc"
            elif humps[1] + humps[2] in spellings:
                kinds[humps.end(1) - 1] = "inside_spelling"
    return kinds


@lru_cache(maxsize=8192)
def _kinds_of_shape(shape: str) -> tuple[str, ...]:
    padded, cased = f"^{shape}$", "aA" in shape or "AAa" in shape
    return tuple([_cut_kind(padded[at : at + 4], cased) for at in range(len(shape) - 1)])


@cache
def _cut_kind(window: str, cased: bool) -> str:
    """`window` is the shape of the two characters on each side of the cut."""
    earlier, left, right, later = tuple(window)
    if left == "0":
        return "inside_number" if right == "0" else "after_number"
    if right == "0":
        return "before_number" if earlier in "aA" else "between_letter_and_number"
    if left == right and later == "$":
        return "before_last_letter"
    if left == "a":
        if right == "A":
            return "after_first_letter" if earlier == "^" else "before_capital"
        return "lower_in_cased_tag" if cased else "lower"
    if right == "a":
        return "after_capitals" if earlier == "A" else "after_capital"
    if later == "a":
        return "between_capitals_and_word"
    return "upper_in_cased_tag" if cased else "upper"
