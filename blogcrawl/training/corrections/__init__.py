"""Fits the corrections that `extraction.corrections` applies, from a few annotated pages of a blog."""
