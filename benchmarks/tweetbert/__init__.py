"""The TweetBERT paper's comparison of encoders."""
