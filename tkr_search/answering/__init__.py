"""From questions to answers: knowledge, reader and the files on either side."""
