"""Finding the posts on a topic, in stages that compose. A broad search is all four:

ByMeaning(ByRelevance(Widened(ByWords(store), store), models), models)
"""
