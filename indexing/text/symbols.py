"""Tokens that hold punctuation: cashtags, emoji, names with "&", and handles with dots or hosts."""

import regex

# As Twitter reads them, but also after punctuation, and as long as the names of coins are.
CASHTAG = regex.compile(
    r"(?<![\p{Latin}\p{N}$])\$[A-Za-z]{1,12}+(?:[._][A-Za-z]{1,2}+(?![\p{Latin}\p{N}]))?(?![\p{Latin}\p{N}])"
)
SKIN_TONE = regex.compile(r"\p{Emoji_Modifier}")
_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}+"
_EMOJI = rf"\p{{Regional_Indicator}}{{2}}|[0-9#*]\ufe0f?\u20e3|(?![©®™]){_PICTURE}(?:\u200d{_PICTURE}){{0,5}}"
_LETTERS = r"[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]{0,29}+"
_AMPERSAND_NAME = rf"(?<![\p{{Lu}}\p{{Ll}}\p{{M}}]){_LETTERS}(?:&{_LETTERS}){{1,4}}"

_LABEL = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,39}+"
_TOP_LEVEL = r"(?:social|com|org|net|gov|edu|io|app|dev|xyz|team|blue|online|eu|uk|de|fr|nl|ca|au|jp|br)"
HOST = rf"@{_LABEL}(?:\.{_LABEL}){{1,4}}|(?:\.{_LABEL}){{0,3}}\.{_TOP_LEVEL}(?![A-Za-z0-9_]|@)"
# What tells ann.bsky.social and ann@example.social from ann. People often leave out the "@" before these.
_LONG_HANDLE = (
    rf"(?<![A-Za-z0-9_@＠/])(?:[@＠]|(?=[A-Za-z0-9_.@-]{{1,100}}\.social\b))"
    rf"(?P<name>{_LABEL}(?:\.{_LABEL}){{0,3}}?)(?:(?P<host>{HOST})|(?P<rest>(?:\.{_LABEL}){{1,3}}+)(?!@))"
)
SYMBOL = regex.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "handle": f"(?i:{_LONG_HANDLE})",
            "cashtag": CASHTAG.pattern,
            "ampersand": _AMPERSAND_NAME,
            "emoji": _EMOJI,
        }.items()
    )
)
_SIGN = regex.compile(
    r"[$&\u20e3\p{Extended_Pictographic}\p{Regional_Indicator}]|[@＠].{1,200}?\.\w|(?i:\.social)"
)


def may_hold_symbol(text: str) -> bool:
    """A test that is far quicker than `SYMBOL`, and that most words fail."""
    if text.isascii() and "." not in text:
        return "$" in text or "&" in text
    return not text.isalpha() and bool(_SIGN.search(text))
