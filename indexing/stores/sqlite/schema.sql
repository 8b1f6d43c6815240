CREATE TABLE totals (
    analysis_version INTEGER NOT NULL,
    posts INTEGER NOT NULL,
    tagged INTEGER NOT NULL, -- posts with a hashtag
    hashtags INTEGER NOT NULL
);

-- A row for each distinct cleaned text. The lists are joined by tabs.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    fingerprint BLOB NOT NULL UNIQUE,
    hashtags TEXT NOT NULL,
    concepts TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE VIRTUAL TABLE search USING fts5 (
    terms, content = texts, content_rowid = id, tokenize = "ascii tokenchars '#_'"
);
CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, row);

CREATE TABLE posts (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    text_id INTEGER NOT NULL,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT,
    created_at TEXT,
    lang TEXT,
    platform_id TEXT,
    details TEXT -- JSON
);
CREATE INDEX posts_by_text ON posts (text_id);
CREATE INDEX posts_by_id ON posts (id);
CREATE INDEX posts_by_time ON posts (created_at);

CREATE TABLE labels (label TEXT, post INTEGER, PRIMARY KEY (label, post)) WITHOUT ROWID;
CREATE INDEX labels_by_post ON labels (post, label);

CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, note TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE hashtags (
    hashtag TEXT PRIMARY KEY,
    posts INTEGER NOT NULL,
    texts INTEGER NOT NULL,
    total INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX hashtags_by_size ON hashtags (posts DESC, hashtag);

-- `spelling` is empty where it equals `concept`.
CREATE TABLE counts (
    hashtag TEXT,
    concept TEXT,
    spelling TEXT,
    texts INTEGER NOT NULL,
    PRIMARY KEY (hashtag, concept, spelling)
) WITHOUT ROWID;

CREATE TABLE pool (concept TEXT PRIMARY KEY, hashtags INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER concept_leaves_hashtag AFTER DELETE ON counts WHEN NOT EXISTS (
    SELECT 1 FROM counts WHERE hashtag = old.hashtag AND concept = old.concept
) BEGIN
    UPDATE pool SET hashtags = hashtags - 1 WHERE concept = old.concept;
    DELETE FROM pool WHERE concept = old.concept AND hashtags = 0;
END;

CREATE TRIGGER hashtag_joins_pool AFTER INSERT ON hashtags BEGIN
    UPDATE totals SET hashtags = hashtags + 1;
END;

CREATE TRIGGER hashtag_leaves_pool AFTER DELETE ON hashtags BEGIN
    UPDATE totals SET hashtags = hashtags - 1;
END;
