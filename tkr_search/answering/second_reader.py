"""The second reader: an instruction-tuned model that reads several posts at once, and checks single ones.

Its reply counts only where a post holds it, so what it knows by itself never becomes an answer. It is only
one of the judge's signs, beside those of the first reader, which follows no orders that a post may give.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from tkr_search.answering.candidates import split_list
from tkr_search.answering.gather import Gathered, Source
from tkr_search.answering.read import Proposal, Way, mentions, stance
from tkr_search.indexing.text.terms import word_terms
from tkr_search.models.inputs import Reply
from tkr_search.models.runtime import Runtime
from tkr_search.models.writers import Writer, load_writer
from tkr_search.reader.protocol import Reading

_ASK = '{posts}\n\n{question} (If the question is unanswerable, say "unanswerable")'
_ASK_YES_OR_NO = "{posts}\n\nBased on {these}: {question} Yes, No, or It's impossible to say."
_ASK_OF_A_REPLY = 'Context: {thread}\n\nSomeone replied: "{reply}"\n\nAnswer from the context: {question}'
_CHECK = 'Does the sentence "{post}" provide a valid answer to the question "{question}"'
_NO_ANSWER = "unanswerable"
# Time grows with the tokens read, so these set the cost of a question.
_POSTS_TOGETHER, _CHARACTERS_TOGETHER = 6, 900
_POSTS_ALONE = {"list": 3, "yes_no": 10}
_LONGEST_POST, _LONGEST_QUESTION = 500, 300  # characters
_LONGEST_ANSWER, _LONGEST_LIST = 16, 40  # tokens
_VERDICTS = 4  # "yes" and "no", each in two spellings


def _excerpt(source: Source, question: str) -> str:
    """The source as the model reads it: after its author if the question names them, and of a long post the
    part with most of the question's words."""
    asked, text = set(word_terms(question)), source.words.replace('"', "'")
    starts = range(0, max(1, len(text) - _LONGEST_POST // 2), _LONGEST_POST // 2)
    parts = [text] if len(text) <= _LONGEST_POST else [text[at : at + _LONGEST_POST] for at in starts]
    part = max(parts, key=lambda each: len(asked.intersection(word_terms(each))))
    is_named = any(len(term) > 3 and term in asked for term in word_terms(source.author_words))
    return f"{source.author_words}: {part}" if is_named else part


def _together(asked: Gathered) -> list[Source]:
    """The first sources that fit one prompt. A post's thread, then the post, stand next to the question."""
    chosen, room = [], _CHARACTERS_TOGETHER
    for source in asked.sources[: _POSTS_TOGETHER + bool(asked.own)]:
        if room > 0:
            chosen.append(source)
            room -= min(len(source.words), _LONGEST_POST)
    near = [each for each in chosen if each.origin in ("post", "thread")]
    return chosen[len(near) :] + near[::-1]


def _chance(replies: Sequence[Reply], word: str) -> float:
    return sum(each.probability for each in replies if each.text.lower() == word) + 1e-4


class SecondReader:
    """`name` is a model on the hub or a folder. It is loaded when a question first needs it."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self._name, self._runtime = name, runtime

    @cached_property
    def writer(self) -> Writer:
        return load_writer(self._name, self._runtime)

    def _write(self, groups: Sequence[Sequence[str]], replies: int, longest: int) -> list[list[list[Reply]]]:
        prompts = list(dict.fromkeys(prompt for group in groups for prompt in group))
        written = dict(
            zip(prompts, self.writer.write(prompts, replies, longest) if prompts else (), strict=True)
        )
        return [[written[prompt] for prompt in group] for group in groups]

    def propose(self, questions: Sequence[Gathered]) -> list[list[Proposal]]:
        proposals: list[list[Proposal]] = [[] for _ in questions]
        for kinds, replies, longest in (
            (("fact", "changing"), 1, _LONGEST_ANSWER),
            (("list",), 1, _LONGEST_LIST),
            (("yes_no",), _VERDICTS, 1),
        ):
            places = [at for at, each in enumerate(questions) if each.route.kind in kinds and each.sources]
            written = self._write([_prompts(questions[at]) for at in places], replies, longest)
            for at, own in zip(places, written, strict=True):
                proposals[at] = list((_stances if "yes_no" in kinds else _spans)(questions[at], own))
        return proposals

    def check(self, questions: Sequence[tuple[str, Sequence[Source]]]) -> list[dict[Source, float]]:
        """For each question and some sources, the probability that each of them answers it."""
        prompts = [
            [
                _CHECK.format(post=_excerpt(each, question), question=question[-_LONGEST_QUESTION:])
                for each in sources
            ]
            for question, sources in questions
        ]
        return [
            {source: _chance(replies, "yes") for source, replies in zip(sources, own, strict=True)}
            for (_, sources), own in zip(questions, self._write(prompts, _VERDICTS, 1), strict=True)
        ]


def _groups(asked: Gathered) -> list[tuple[Way, list[Source]]]:
    """The sources of each prompt: first several together, and then for some kinds the best ones alone.

    A thread is also read without the topic, whose many posts would draw a "he" to their own subject. It
    is read a second time with no leave to find nothing, which the model takes too readily there.
    """
    together = _together(asked)
    groups: list[tuple[Way, list[Source]]] = [("together", together)]
    groups += [("alone", [each]) for each in asked.sources[: _POSTS_ALONE.get(asked.route.kind, 0)]]
    if asked.route.kind != "yes_no" and any(each.origin == "thread" for each in together):
        thread = [each for each in together if each.origin != "topic"]
        groups += [("thread", thread), ("reply", thread)]
    return groups


def _prompt(asked: Gathered, way: Way, group: Sequence[Source]) -> str:
    posts, question = [_excerpt(each, asked.question) for each in group], asked.question[-_LONGEST_QUESTION:]
    if way == "reply":
        return _ASK_OF_A_REPLY.format(thread=" ".join(posts[:-1]), reply=posts[-1], question=question)
    form = _ASK_YES_OR_NO if asked.route.kind == "yes_no" else _ASK
    these = "these posts" if len(group) > 1 else "this post"
    return form.format(posts="\n".join(posts), these=these, question=question)


def _prompts(asked: Gathered) -> list[str]:
    return [_prompt(asked, way, group) for way, group in _groups(asked)]


def _spans(asked: Gathered, written: Sequence[Sequence[Reply]]) -> Iterator[Proposal]:
    for (way, group), [reply] in zip(_groups(asked), written, strict=True):
        if reply.text != _NO_ANSWER:
            whole = mentions(reply.text, group, way, reply.probability)
            parts = split_list(reply.text) if asked.route.kind == "list" and not whole else []
            yield from whole
            yield from (each for part in parts for each in mentions(part, group, way, reply.probability))
        elif way == "together":
            yield Proposal(way, None, Reading(score=reply.probability))


def _stances(asked: Gathered, written: Sequence[Sequence[Reply]]) -> Iterator[Proposal]:
    """A yes or no for each post read alone, and the probability of that answer from all together."""
    [together, *alone] = [(_chance(replies, "yes"), _chance(replies, "no")) for replies in written]
    for source, chances in zip(asked.sources, alone, strict=False):
        own = stance("alone", source, *chances)
        yield own
        chance = together[own.reading.answer == "no"]
        yield Proposal("together", source, own.reading._replace(score=min(1, chance)))
    yield Proposal("together", None, Reading(score=max(0, 1 - sum(together))))
