"""One module per `scrapy` command: arguments and printing only."""
