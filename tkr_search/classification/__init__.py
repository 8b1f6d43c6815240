"""Labelling posts: files of labelled posts, and the classifier."""
