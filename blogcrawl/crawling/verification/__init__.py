"""Distinguishes outages, error pages and truncated pages from posts that were really deleted or moved."""
