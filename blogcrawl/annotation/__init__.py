"""The local web page on which a user corrects a model's labels, and the application of them to a crawl."""
