"""Writes the body of a post as Markdown."""
