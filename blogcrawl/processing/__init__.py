"""The path from a document to an item, shared by the crawl, `extract`, `annotate` and training."""
