"""From a page of HTML to a post. Uses no Scrapy, and reads no file but the model."""
