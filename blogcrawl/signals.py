"""The Scrapy signals that blogcrawl defines."""

# A post is about to be exported. Arguments: `document` (Document) and `metadata` (CrawlMetadata).
post_accepted = object()

# An output or a WARC file could not be written. Argument: `error` (StorageError).
output_failed = object()
