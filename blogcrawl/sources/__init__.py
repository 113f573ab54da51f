"""Parsers of the input formats: seed lists, feeds, sitemaps, platform APIs and the links of a page."""
