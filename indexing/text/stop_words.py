"""Words that say nothing of a topic, beside those on spaCy's English list."""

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

EXTRA_STOP_WORDS = frozenset(f"{_PLATFORM} {_CHAT} {_UNITS}".split())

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
