"""Scrapy downloader middlewares: politeness and network safety."""
