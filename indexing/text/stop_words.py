"""Words that say nothing of a topic: spaCy's lists, and what posts add to them."""

from functools import cache

from tkr_search.indexing.text.cleanup import fold, without_accents
from tkr_search.indexing.text.spacy_rules import spacy_stop_words

_PLATFORM = """
    rt mt ht cc dm via amp gt lt http https htt www com pic pics retweet retweets tweet tweets repostapp
    regram
"""
_CHAT = """
    lol lmao lmfao rofl omg omfg wtf smh tbh imo idk btw fyi icymi ok okay oh ooh ah aw aww ha hey hi yo ya
    yes yeah yea yep yay nah nope wow ugh um hmm huh pls plz thx xo xx xoxo xxx ur im ive id ill u r y w/ w/o
    b/c bc cuz cause tho thru til till gon na wan ta got gonna wanna gotta ai ain wo nt ll ve re em y'all yall
    dont cant wont didnt doesnt isnt arent wasnt couldnt wouldnt shouldnt havent thats whats youre theyre hes
    shes theres lets etc vs vs. ft feat
"""
_UNITS = "am pm a.m. p.m. et est edt pt pst pdt ct cst gmt min mins hr hrs km kg mm cm lbs mph"

_EXTRA_STOP_WORDS = frozenset(f"{_PLATFORM} {_CHAT} {_UNITS}".split())
_CHAT_BY_LANGUAGE = {
    "es": "q xq pq pa d jaja jajaja jeje tb tmb",
    "pt": "q pq pra pro vc vcs tb tbm ta to ne rs rsrs kk",
    "fr": "mdr ptdr bcp pr ds",
    "it": "nn xke cmq",
}

# No concepts by themselves, but parts of names: "New York", "USA Today", "Breaking Bad", "St Louis".
VAGUE_WORDS = frozenset(
    """
    like let know think want need going getting gets goes went come comes coming came said says asks look
    looks looking thing things way lot right sure good great best new thanks thank guys people actually
    literally having today tonight tonite tomorrow yesterday earlier later time day days night week year
    years breaking update updates video photo photos watch read check congrats congratulations kindly
    little big better real long making away ready wait find found tell use feel believe start set times
    amazing watching happy beautiful morning st ave rd blvd mr mrs ms dr jr
    """.split()
)

# What anonymised data sets put in place of a handle, link or number.
PLACEHOLDERS = frozenset(["user", "username", "mention", "anonymous", "handle", "url", "link", "httpurl"])


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's stop words. Outside English they have no accents, and include the English ones, since
    posts mix the two."""
    if language == "en":
        return spacy_stop_words("en") | _EXTRA_STOP_WORDS
    own = [*spacy_stop_words(language), *_CHAT_BY_LANGUAGE.get(language, "").split()]
    return stop_words("en").union(without_accents(fold(word)) for word in own)
