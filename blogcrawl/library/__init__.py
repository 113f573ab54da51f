"""`blogcrawl.crawl`: `api` is the calling side, and `worker` is the process that runs the crawl."""
