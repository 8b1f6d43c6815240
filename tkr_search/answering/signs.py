"""What speaks for or against an answer, as numbers for the judge to weigh. None depends on its subject."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from tkr_search.answering.candidates import Candidate, same_answer
from tkr_search.answering.findings import Findings
from tkr_search.answering.gather import LEAST_RELEVANCE, Gathered, Source
from tkr_search.answering.read import Proposal, attended, located
from tkr_search.indexing.text.cleanup import without_addressees
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key
from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.indexing.text.statements import first_number, is_figure, plain_words
from tkr_search.indexing.text.terms import word_terms
from tkr_search.knowledge.results import Knowledge
from tkr_search.reader.decoding import logit
from tkr_search.reader.overlap import f1
from tkr_search.reader.protocol import Reading
from tkr_search.retrieval.related_words import related_terms

Signs = dict[str, float]
_CONCEPTS_THAT_NAME_A_TOPIC = 3
_IF_UNCHECKED = 0.1
_LEAST_RIVAL = 0.05
_POWER_OF_BELIEF = 4  # readers lean one way even on a post that does not say
_HALF, _MAY_SAY = 0.5, 0.3


def _says_nothing_new(answer: str, question: str) -> bool:
    """Whether the answer has only the question's words and stop words, such as "there" and "them"."""
    telling = [word for word in plain_words(answer) if word not in spacy_stop_words("en")]
    return set(word_terms(" ".join(telling))) <= set(word_terms(question))


def _is_addressee(reading: Reading, source: Source) -> bool:
    text = source.post.text
    return bool(source.post.reply_to) and (reading.start or 0) < len(text) - len(without_addressees(text))


def own_post_signs(own: Proposal, question: str) -> Signs:
    """The signs that a question's own post answers it."""
    reading, shares = own.reading, attended(own)
    elsewhere = [share for concept, share in shares if not f1(concept, [reading.answer])]
    return {
        "answerable": logit(reading.answerable),
        "span": logit(reading.score),
        "nothing_new": _says_nothing_new(reading.answer, question),
        "names_the_topic": any(
            same_answer(name, reading.answer) for name, _ in shares[:_CONCEPTS_THAT_NAME_A_TOPIC]
        ),
        "attention_elsewhere": max(elsewhere, default=0.0),
        "is_addressee": bool(own.source and _is_addressee(reading, own.source)),
        "is_a_reply": bool(own.source and own.source.post.reply_to),
    }


def _share_held(asked: Gathered, sources: Sequence[Source]) -> float:
    """How much of the question's weight the sources hold between them, in its words or related ones."""
    held, related = frozenset().union(*(each.terms for each in sources)), related_terms(asked.question)
    found = (weight for term, weight in asked.rarities.items() if held & {term, *related.get(term, ())})
    return math.fsum(found) / (math.fsum(asked.rarities.values()) or 1)


def _rarest_missing_name(asked: Gathered, sources: Sequence[Source]) -> float:
    return max(
        (asked.rarities[name] for name in asked.names.difference(*(each.terms for each in sources))),
        default=0,
    )


def _is_out_of_period(asked: Gathered, sources: Sequence[Source]) -> bool:
    """The question names a time, and none of the sources is from then or names its year."""
    if not (bounds := asked.route.period and asked.route.period.bounds()):
        return False
    since, until = bounds
    # An undated post is taken to be from the time of the others that were found.
    times = [each.post.created_at for each in sources if each.post.created_at]
    times = times or [each.post.created_at for each in asked.sources if each.post.created_at] or [since]
    return not (
        any(since <= time <= until for time in times) or any(since[:4] in each.words for each in sources)
    )


def _first_reader_signs(candidate: Candidate, found: Findings) -> Signs:
    own, every = (
        candidate.by("first", "alone"),
        [each for each in found.proposals if each.way in ("first", "alone")],
    )
    by_author: dict[object, float] = {}
    for each in own:
        author = each.source and (each.source.post.author or each.source)
        by_author[author] = max(by_author.get(author, 0), each.reading.answerable * each.reading.score)
    best = max(own, key=lambda each: each.weight, default=None)
    return {
        "answerable": logit(best.reading.answerable if best else 0.05),
        "span": logit(best.reading.score if best else 0.2),
        "authors": math.log1p(math.fsum(by_author.values())),
        "share_of_weight": math.fsum(each.weight for each in own)
        / (math.fsum(each.weight for each in every) + 0.05),
    }


def _second_reader_signs(candidate: Candidate, found: Findings, checks: Mapping[Source, float]) -> Signs:
    def belief(proposals: Sequence[Proposal]) -> float:
        return max((each.reading.score for each in proposals if each.way == "together"), default=0.0)

    checked = [checks[source] for source in candidate.cited(checks) if source in checks]
    return {
        "together": belief(candidate.proposals) * (1 - found.asked.route.changing),
        "together_if_changing": belief(candidate.proposals) * found.asked.route.changing,
        "together_agrees": belief(candidate.proposals) > 0,
        "together_silent": belief([each for each in found.proposals if not each.source]),
        "check": logit(max(checked, default=_IF_UNCHECKED)),
    }


def _subject_signs(sources: Sequence[Source], asked: Gathered) -> Signs:
    """Whether the posts are about what was asked."""
    return {
        "words_held": _share_held(asked, sources),
        "words_held_by_any": _share_held(asked, asked.sources),
        "name_missing": _rarest_missing_name(asked, sources),
        "name_missing_in_all": _rarest_missing_name(asked, asked.sources),
        "stranger": max((asked.rarities[name] for name in asked.strangers), default=0),
        "out_of_period": _is_out_of_period(asked, sources),
    }


def _share_of_topic(known: Knowledge, other: Source) -> float:
    """How much of the score of a post's concepts goes to those that the other post holds."""
    concepts = known.concepts
    held = (score for name, score in concepts if other.terms.issuperset(word_terms(name)))
    return math.fsum(held) / (math.fsum(score for _, score in concepts) or 1)


def _has_its_hashtag(known: Knowledge, other: Source) -> bool:
    topics = {topic.hashtag for topic in known.topics}
    return other.origin == "thread" or not topics.isdisjoint(map(hashtag_key, find_hashtags(other.post.text)))


def _around_post_signs(candidate: Candidate, found: Findings, own: Source) -> Signs:
    answer, first = candidate.answer, next((each for each in found.proposals if each.source is own), None)
    origins = {each.source.origin for each in candidate.by("first") if each.source}
    by_way: Signs = {}
    for way in ("thread", "reply"):
        belief = max((each.reading.score for each in found.proposals if each.way == way), default=0)
        agrees = bool(candidate.by(way))
        by_way |= {f"{way}_alone": belief * agrees, f"{way}_says_else": belief * (not agrees)}
    cited = candidate.cited(found.checks)
    says = logit(first.reading.answerable if first else 0)
    return by_way | {
        "from_own_post": "post" in origins,
        "topic_held": max(_share_of_topic(found.asked.knowledge, each) for each in cited),
        "same_hashtag": any(_has_its_hashtag(found.asked.knowledge, each) for each in cited),
        "in_own_post": "post" not in origins and bool(located(answer, own, 1)),
        "own_post_says": says - logit(0) if "post" in origins else 0,
        "in_thread": any(located(answer, each, 1) for each in found.asked.sources if each.origin == "thread"),
        "own_post_says_else": 0 if "post" in origins else says - logit(0),
        "attention": math.fsum(
            share for name, share in (attended(first) if first else ()) if same_answer(name, answer)
        ),
        "named_in_posts": math.log1p(sum(bool(located(answer, each, 1)) for each in found.asked.sources[1:])),
    }


def _plainest_claim(found: Findings, candidates: Sequence[Candidate], after: str | None = None) -> float:
    """How plainly any one post gives one of these answers, or any post from `after` a time."""
    checks = found.checks or {}
    claims = (
        each.reading.answerable * each.reading.score * checks.get(each.source, _IF_UNCHECKED if checks else 1)
        for candidate in candidates
        for each in candidate.by("first", "alone")
        if each.source and (after is None or "" < after < (each.source.post.created_at or ""))
    )
    return max(claims, default=0.0)


def _last_word(said: Sequence[Proposal], opposed: Sequence[Proposal]) -> float:
    """How firmly some post says a yes or no that no later one opposes. Relevance does not count, since a
    rumour has the question's words and its denial seldom does."""

    def firmness(stance: Proposal) -> float:
        return (stance.reading.answerable * stance.reading.score) ** _POWER_OF_BELIEF

    def time(stance: Proposal) -> str:
        return (stance.source and stance.source.post.created_at) or ""

    def opposition(stance: Proposal) -> float:
        return max((firmness(each) for each in opposed if "" < time(stance) < time(each)), default=0.0)

    return max((firmness(each) * (1 - opposition(each)) for each in said), default=0.0)


def stated_signs(candidate: Candidate, found: Findings) -> Signs:
    """The signs that posts state this as the answer, whether or not later ones revise it."""
    asked, sources = found.asked, candidate.cited(found.checks)
    others = [each.relevance for each in asked.sources if each.origin in ("topic", "corpus")]
    relevance = max((each.relevance for each in sources if each.origin in ("topic", "corpus")), default=0.5)
    signs = _first_reader_signs(candidate, found) | {
        "relevance": logit(relevance),
        "below_best_post": max(0, logit(max(others, default=0)) - logit(relevance)),
    }
    if found.checks is not None:
        signs |= _second_reader_signs(candidate, found, found.checks)
    if asked.route.kind == "yes_no":
        # Rumours say yes, and what denies them is more often right.
        own = _plainest_claim(found, [candidate])
        other = _plainest_claim(found, [each for each in found.candidates if each is not candidate])
        says_yes = candidate.answer == "yes"
        stance = {"says_yes": says_yes, "denied": says_yes * other, "denies": (not says_yes) * own * other}
        said = candidate.by("first", "alone")
        opposed = [each for each in found.proposals if each.way in ("first", "alone") and each not in said]
        stance |= {"last_word": _last_word(said, opposed), "last_word_against": _last_word(opposed, said)}
        return signs | _subject_signs(sources, asked) | stance
    has_figure = any(map(is_figure, plain_words(candidate.answer)))
    signs |= {
        "nothing_new": _says_nothing_new(candidate.answer, asked.question),
        "length": math.log(len(candidate.answer.split())),
        "figure_wanted": asked.route.changing * has_figure,
        "figure_lacking": asked.route.changing * (not has_figure),
    }
    return signs | (
        _around_post_signs(candidate, found, asked.own) if asked.own else _subject_signs(sources, asked)
    )


def _corrects(candidate: Candidate, rival: Candidate, found: Findings) -> bool:
    """Whether a later post that gives this answer also names the rival's, as a correction does."""
    time = rival.time(found.checks)
    later = (each for each in candidate.cited(found.checks) if time and (each.post.created_at or "") > time)
    return any(located(rival.answer, each, 1) for each in later)


def standing_signs(candidate: Candidate, stated: Mapping[Candidate, float], found: Findings) -> Signs:
    """The signs that an answer stands against its rivals, given the probability that each is `stated`."""
    time, changing = candidate.time(found.checks), found.asked.route.changing
    rivals = {
        each: chance for each, chance in stated.items() if each is not candidate and chance >= _LEAST_RIVAL
    }

    def likeliest(is_meant: Callable[[Candidate], object]) -> float:
        return max((chance for each, chance in rivals.items() if is_meant(each)), default=0.0)

    number = first_number(candidate.answer)
    last = max(each.post.created_at or "" for each in candidate.cited(found.checks))
    by_kind = {
        "rival": likeliest(bool),
        "later_rival": likeliest(lambda each: time and (each.time(found.checks) or "") > time) ** 2,
        "later_claim": _plainest_claim(found, [each for each in stated if each is not candidate], last),
        "larger_rival": likeliest(lambda each: 0 < number < first_number(each.answer)),
        "earlier_rival": stated[candidate]
        * likeliest(lambda each: "" < (each.time(found.checks) or "") < (time or "")),
    }
    signs = {
        "stated": logit(stated[candidate]),
        "corrects": likeliest(lambda each: _corrects(candidate, each, found)),
        "corrected": likeliest(lambda each: _corrects(each, candidate, found)),
    }
    signs |= {name: value * (1 - changing) for name, value in by_kind.items()}
    signs |= {f"{name}_if_changing": value * changing for name, value in by_kind.items()}
    if found.checks is not None:
        signs["together"] = _second_reader_signs(candidate, found, found.checks)["together"]
    return signs


def _is_a_remark(asked: Gathered, sources: Sequence[Source]) -> bool:
    """Whether a value that may change comes from one author's replies alone. The last word of a conversation
    is seldom the last report, and often of another event."""
    authors = {each.post.author or each.post.id for each in sources}
    return asked.route.may_change and len(authors) == 1 and all(each.post.reply_to for each in sources)


def _hashtags(sources: Iterable[Source]) -> set[str | None]:
    return {topic.hashtag for each in sources for topic in each.knowledge.topics if topic.source == "hashtag"}


def _is_on_another_topic(asked: Gathered, sources: Sequence[Source]) -> bool:
    """Whether they are far from the question, and one of its names stands only under other hashtags."""
    if any(each.relevance >= LEAST_RELEVANCE for each in sources) or not (own := _hashtags(sources)):
        return False
    concepts = (word_terms(name) for each in sources for name, _ in each.knowledge.concepts)
    missing = asked.names.difference(*(each.terms for each in sources), *concepts)
    theirs = (_hashtags(each for each in asked.sources if name in each.terms) for name in missing)
    return any(each and own.isdisjoint(each) for each in theirs)


def is_ruled_out(candidate: Candidate, found: Findings) -> bool:
    """Whether its posts cannot bear an answer out, however well it fits. Too few questions show this for the
    judge to learn it.

    They are from another time or topic than the one asked about, or only a remark; or they say yes or no to
    something else; or the answer stands in the question's own post, where the first reader saw it and chose
    another.
    """
    asked, sources, own = found.asked, candidate.cited(found.checks), found.own_proposal
    is_checked = any((found.checks or {}).get(each, 0) >= _HALF for each in sources)
    if (
        asked.route.kind == "yes_no"
        and asked.rarities
        and not is_checked
        and _share_held(asked, sources) < _HALF
    ):
        return True
    if own and own.source and own.reading.answerable >= _MAY_SAY and own not in candidate.proposals:
        return bool(located(candidate.answer, own.source, 1)) and not same_answer(
            candidate.answer, own.reading.answer
        )
    flaws = (_is_out_of_period, _is_on_another_topic, _is_a_remark)
    return not asked.own and any(has(asked, sources) for has in flaws)
