"""Whether a post is in English. When unsure, it is."""

import re

import pycld2

_ENGLISH = {"en", "eng", "english"}
# "Undetermined", and Twitter's codes for posts that hold only links, hashtags, mentions or emoji.
_NO_LANGUAGE = {"und", "unknown", "none", "null", "nan", "n", "a", "zxx", "mul", "art"}
_NO_LANGUAGE |= {"qam", "qct", "qht", "qme", "qst"}
_TAGS = re.compile(r"[#@]\w+")


def is_english(cleaned_text: str, lang: str | None = None) -> bool:
    """`lang` may be a code, a name, or several: "en-GB", "English (US)", "en,fr"."""
    if lang and (stated := set(re.findall("[a-z]+", lang.lower())) - _NO_LANGUAGE):
        return not stated.isdisjoint(_ENGLISH)
    try:
        reliable, _, guesses = pycld2.detect(_TAGS.sub("", cleaned_text), isPlainText=True)
    except pycld2.error:  # it refuses Unicode's non-characters
        return True
    return not reliable or guesses[0][1] == "un" or any(guess[1] == "en" for guess in guesses)
