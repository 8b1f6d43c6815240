"""The concepts of a post: its names, known phrases, hashtags, handles and remaining content words."""

from collections.abc import Sequence

from tkr_search.indexing.text.lexicon import LONGEST_PHRASE, Lexicon
from tkr_search.indexing.text.stop_words import VAGUE_WORDS
from tkr_search.indexing.text.tokens import Kind, Token

_WORD, _STOP, _TAG, _INITIAL = Kind.WORD, Kind.STOP, Kind.TAG, Kind.INITIAL
_LONGEST_NAME = 5
_NAME_LINKS = frozenset(["of", "de", "del", "da", "van", "von", "bin", "al", "la"])
_STOP_WORDS_IN_NAMES = frozenset(
    "one two three four five six seven eight nine ten first last may will top front side well show".split()
)
# "Mayor Naheed Nenshi" and "Naheed Nenshi" must be one concept.
TITLES = frozenset(
    """
    president pres senator sen governor gov mayor premier rep congressman congresswoman secretary sec
    councillor minister mr mrs ms dr prof professor coach chief sheriff officer judge dear former
    """.split()
)


def is_headline(tokens: Sequence[Token], lexicon: Lexicon) -> bool:
    """Whether Even Ordinary Words Are Capitalised, so that capitals do not mark names."""
    capitalised = lower_case = 0
    after_word = False
    for token in tokens:
        if after_word and token.word in lexicon.ordinary_words:
            capitalised += token.capitalised
            lower_case += token.kind is _WORD and not token.capitalised
        after_word = token.kind >= _STOP
    return capitalised >= 3 and capitalised > 2 * lower_case


def _name_end(tokens: Sequence[Token], start: int) -> int:
    end = position = start + 1
    while position < len(tokens) and position - start <= _LONGEST_NAME:
        token = tokens[position]
        position += 1
        if token.capitalised and (token.kind is _WORD or token.word in _STOP_WORDS_IN_NAMES):
            end = position
        elif position - end > 1 or not (token.kind is _INITIAL or token.word in _NAME_LINKS):
            break
    return end


def _phrase_end(tokens: Sequence[Token], start: int, lexicon: Lexicon) -> int:
    for end in range(min(start + LONGEST_PHRASE, len(tokens)), start + 1, -1):
        if " ".join([token.word for token in tokens[start:end]]) in lexicon.phrases:
            return end
    return start + 1


def _opens_name(tokens: Sequence[Token], start: int, lexicon: Lexicon) -> bool:
    word, kind = tokens[start].word, tokens[start].kind
    if word in TITLES or (kind is _STOP and word not in _STOP_WORDS_IN_NAMES):
        return False
    opens_sentence = start == 0 or tokens[start - 1].kind in (Kind.SENTENCE_END, _TAG)
    return not (opens_sentence and (kind is _STOP or word in lexicon.words_before_names))


def _before_ordinary_word(tokens: Sequence[Token], start: int, end: int, lexicon: Lexicon) -> int:
    return next((at for at in range(start, end) if tokens[at].word in lexicon.ordinary_words), end)


def find_concepts(tokens: Sequence[Token], lexicon: Lexicon) -> list[str]:
    """The spellings of the concepts among the tokens, in order, with repeats."""
    found = []
    headline = None
    end = 0
    last = len(tokens) - 1
    for start, token in enumerate(tokens):
        if start < end or (kind := token.kind) < _STOP:
            continue
        word, end = token.word, start + 1
        if kind is not _TAG and start < last and (following := tokens[end]).kind >= _INITIAL:
            if following.word in lexicon.second_words.get(word, ()):
                end = _phrase_end(tokens, start, lexicon)
            if token.capitalised and (name_end := _name_end(tokens, start)) > end:
                if headline is None:
                    headline = is_headline(tokens, lexicon)
                if (word, following.word) == ("secretary", "of"):
                    end = name_end = start + 3  # "Secretary of State", without its holder's name
                elif headline:
                    name_end = _before_ordinary_word(tokens, start, name_end, lexicon)
                if name_end - start <= _LONGEST_NAME and (
                    end > start + 1 or _opens_name(tokens, start, lexicon)
                ):
                    end = max(end, name_end)
        if end > start + 1:
            found.append(" ".join([each.word for each in tokens[start:end] if each.word]))
        elif kind is not _STOP and word not in VAGUE_WORDS:
            found.append(word)
    return found
