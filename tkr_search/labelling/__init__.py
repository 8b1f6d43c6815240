"""The classifier, the entity tagger, and the files of examples that they learn from."""
