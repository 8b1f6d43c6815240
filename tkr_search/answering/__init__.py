"""From questions to answers, in four steps: route, gather, read and judge."""

POSTS_READ = 10  # other than a question's own
SECOND_READER = "google/flan-t5-large"
