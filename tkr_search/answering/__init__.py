"""From questions to answers: knowledge, reader and the files on either side."""

POSTS_READ = 10  # for a question without a tweet
