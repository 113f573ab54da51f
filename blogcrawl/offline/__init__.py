"""Extraction from saved pages: what `scrapy extract` does."""
