"""Recovery of a post whose text is only in the JSON of a page's scripts."""
