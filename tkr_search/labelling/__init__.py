"""Labelling posts and marking their entities: files of examples, the classifier and the tagger."""
