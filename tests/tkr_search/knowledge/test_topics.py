import shutil

import pytest
from scipy.stats import chi2_contingency

from tkr_search import Corpus
from tkr_search.concepts.contrast import log_likelihood_ratio
from tkr_search.knowledge.extractor import HashtagExtractor, PhrasePrior
from tkr_search.knowledge.handles import name_behind_handle
from tkr_search.knowledge.results import Knowledge
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels

MODELS = SearchModels(Runtime())


@pytest.fixture
def corpus(example_store, tmp_path):
    return Corpus(shutil.copy(example_store, tmp_path))


def find(corpus, post):
    [knowledge] = KnowledgeFinder(corpus.store, MODELS).find([post], 8)
    return [(topic.hashtag, topic.source) for topic in knowledge.topics], dict(knowledge.concepts)


def test_the_shipped_extractor_finds_a_posts_topic():
    posts = ["Stuck at the airport again, so much for a weekend in Barcelona", "", "🌊"]
    found, *nothing = HashtagExtractor.load().infer(posts)
    assert found == "barcelona" and nothing == [None, None]


def test_the_prior_favours_phrases_that_were_topics_and_ignores_the_unseen():
    posts = [("big", "flood", "today"), ("flood", "today"), ("lunch", "today")]
    prior = PhrasePrior.learn(posts, [("flood",), ("flood",), ("today",)])
    assert prior.weight(("flood",)) > prior.weight(("today",)) > prior.weight(("lunch",)) == 1


def test_a_posts_hashtags_are_merged(corpus):
    topics, concepts = find(corpus, "What a month #OsselbyFlood #PetrelLaunch #NeverSeenBefore")
    assert topics == [("osselbyflood", "hashtag"), ("petrellaunch", "hashtag")]
    assert {"river tarrow", "petrel"} <= concepts.keys() and len(concepts) == 8


def test_without_a_known_hashtag_the_extractor_names_the_topic(corpus):
    topics, concepts = find(corpus, "So much rain from Storm Idwal this week")
    assert topics == [("stormidwal", "extractor")] and "storm idwal" in concepts


def test_failing_that_related_posts_do(corpus):
    topics, concepts = find(corpus, "Saw Ilsa Brandwick at Larkfield School just now")
    assert topics == [(None, "search")] and "osselby flood" in concepts


@pytest.mark.parametrize(
    "post", ["My accountant has moved to Lisbon", "the bridge of this song is lovely", "!"]
)
def test_an_unrelated_post_gets_nothing(corpus, post):
    assert find(corpus, post) == ([], {})


@pytest.mark.parametrize("ending", ["#OsselbyFlood", "#OnlyMine", "says Ilsa Brandwick at Larkfield School"])
def test_a_post_is_never_its_own_knowledge(corpus, ending):
    post = f"Quixotic zeppelins rescued marooned alpacas overnight {ending}"
    topics, concepts = find(corpus, post)
    corpus.add([post, f"RT @a: {post}", f"{post}— Ada Quill (@quill) March 4, 2025", f"Wonderful! {post}"])
    topics_after, concepts_after = find(corpus, post)
    assert topics_after == topics and concepts_after.keys() == concepts.keys()


def test_an_empty_store_needs_no_extractor(tmp_path, monkeypatch):
    monkeypatch.delattr(HashtagExtractor, "load")
    finder = KnowledgeFinder(Corpus(tmp_path / "s.db", create=True).store, MODELS)
    assert finder.find(["a post"], 8) == [Knowledge()]


def test_the_store_tells_whose_handle_it_is(corpus):
    corpus.add(["Roads are open.— Ada Quill (@inkwell9) March 4, 2025", "Ask @inkwell9 about it"])
    assert name_behind_handle(corpus.store, "Inkwell9") == "Ada Quill"
    assert name_behind_handle(corpus.store, "nobody") is None


def test_the_contrast_score_agrees_with_scipy():
    expected = chi2_contingency([[12, 28], [3, 97]], correction=False, lambda_="log-likelihood").statistic
    assert log_likelihood_ratio(12, 40, 3, 100) == pytest.approx(expected)
