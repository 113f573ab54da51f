"""Selects the title and the body of a single page, and removes the junk inside the body."""
