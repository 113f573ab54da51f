"""Finds the URLs of a blog in its home page, links, feeds and sitemaps, within its scope and limits."""
