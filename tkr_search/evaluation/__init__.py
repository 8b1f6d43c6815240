"""Scores answers as TweetQA does, and says how sure a difference is."""
