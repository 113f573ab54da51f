"""The tables of a state. Changing them needs a new VERSION and a step in migrations.py."""

APPLICATION_ID = int.from_bytes(b"blog")
VERSION = 2

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};

-- checkpoints.py
CREATE TABLE outputs (
    path TEXT PRIMARY KEY, format TEXT, size INTEGER, tail_checksum INTEGER, is_unfinished INTEGER,
    has_only_samples INTEGER
);
-- warc_directories.py
CREATE TABLE warc_directories (path TEXT PRIMARY KEY);
-- exclusions.py
CREATE TABLE exclusions (kind TEXT, key TEXT, PRIMARY KEY (kind, key));
-- corrections.py
CREATE TABLE corrections (blog_key TEXT, directory TEXT, sites TEXT, PRIMARY KEY (blog_key, directory));
CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT);

-- blogs.py
CREATE TABLE blogs (id INTEGER PRIMARY KEY, key TEXT UNIQUE, record TEXT);
CREATE TABLE evidence (blog_id INTEGER PRIMARY KEY, data BLOB);

-- frontier_entry.py
CREATE TABLE urls (
    blog_id INTEGER, key TEXT, url TEXT, kind TEXT, priority INTEGER, status TEXT, outcome TEXT, message TEXT,
    referrer_pattern TEXT, referrer_key TEXT, link_text TEXT, is_listed INTEGER, listed_count INTEGER,
    published TEXT, recency TEXT, feed_version TEXT, source_entry TEXT, sitemap_key TEXT,
    sitemap_lastmod TEXT, validators TEXT, post_id TEXT, checksum TEXT, downloaded_at REAL,
    visited_run INTEGER, failure_count INTEGER, missing_count INTEGER,
    UNIQUE (blog_id, key)
);
CREATE INDEX urls_pending ON urls (blog_id, priority, recency DESC) WHERE status = 'pending';
CREATE INDEX urls_by_post ON urls (post_id) WHERE post_id IS NOT NULL;
CREATE INDEX urls_by_checksum ON urls (blog_id, checksum) WHERE checksum IS NOT NULL;
CREATE INDEX urls_by_sitemap ON urls (blog_id, sitemap_key) WHERE sitemap_key IS NOT NULL;

-- documents.py
CREATE TABLE documents (
    blog_id INTEGER, key TEXT, position INTEGER, is_sampled INTEGER, flags INTEGER, url TEXT, fetched_at TEXT,
    source TEXT, headers TEXT, site_opt_outs TEXT, body BLOB,
    UNIQUE (blog_id, key, position)
);
CREATE TABLE templates (
    blog_id INTEGER, position INTEGER, post_count INTEGER, template TEXT, PRIMARY KEY (blog_id, position)
);

-- posts.py
CREATE TABLE posts (
    id TEXT PRIMARY KEY, blog_id INTEGER, revision INTEGER, url TEXT, title TEXT, published TEXT,
    fetched_at TEXT, text_hash TEXT, is_deleted INTEGER, language TEXT, confidence REAL, discovered_by TEXT,
    guid TEXT, extractor_key TEXT, metadata_hash TEXT, item_hash TEXT, longest_row_hash INTEGER,
    signature BLOB
);
CREATE INDEX posts_by_date ON posts (blog_id, published, title);
CREATE INDEX posts_by_url ON posts (url);
CREATE INDEX posts_by_text ON posts (text_hash, blog_id);
CREATE INDEX posts_by_longest_row ON posts (blog_id, longest_row_hash);
CREATE INDEX posts_by_guid ON posts (blog_id, guid) WHERE guid IS NOT NULL;

-- bulk.py
CREATE TABLE bulk_states (blog_id INTEGER, name TEXT, state TEXT, PRIMARY KEY (blog_id, name));
CREATE TABLE api_posts (
    blog_id INTEGER, key TEXT, modified TEXT, is_protected INTEGER, listing_number INTEGER,
    PRIMARY KEY (blog_id, key)
) WITHOUT ROWID;
CREATE TABLE used_records (blog_id INTEGER, key TEXT, source TEXT, PRIMARY KEY (blog_id, key)) WITHOUT ROWID;
"""

# The tables that have the column `blog_id`.
TABLES_BY_BLOG = "evidence urls documents templates posts bulk_states api_posts used_records".split()
