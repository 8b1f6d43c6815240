"""UTF-8 that was once read in another encoding, as in many scraped data sets."""

import re

# A byte that opens a character and one that continues it, as Latin-1, cp1252 or Mac Roman show them.
_SUSPECT = re.compile("[Â-ô][\x80-\xbfŒœŠšŸŽžƒˆ˜–-™]|‚Ä|[√¬][^\x00-\x7f]|\uf8ffü")
# What is left of punctuation and emoji once bytes were lost too, so that they cannot be restored.
_LOST = re.compile(
    "â(?:[€\x80][^ ]?|[?\ufffd][^\\sA-Za-z0-9])|(?:‚Ä|‰Û|äó)[^ ]?|ï(?:¿½|¸[^ ]?|[?\ufffd]{2})"
    "|ð(?:[?\ufffdŸ\x9f][^\\sA-Za-z0-9#@ð]{0,2})|_Ù[^\\sA-Za-z0-9#@]{0,2}"
)


def without_garble(text: str) -> str:
    """Restores what can be restored. Of the rest, an apostrophe stays one, and all else becomes a space."""
    if _SUSPECT.search(text):
        import ftfy

        text = ftfy.fix_encoding(text)
    return _LOST.sub(lambda lost: "'" if lost[0].endswith(("™", "\x99", "ô", "ª", "»")) else " ", text)
