"""Metadata fields of a post, one field a module."""
