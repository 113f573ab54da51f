"""Takes posts in bulk from APIs and full-text feeds. docs/sources.md describes the behaviour.

A record is only another way to obtain the document of a frontier entry. Deduplication, resumption and the
fallback to pages are therefore those of the crawl loop.
"""
