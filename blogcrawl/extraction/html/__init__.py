"""Parses HTML, and builds the node table from it."""
