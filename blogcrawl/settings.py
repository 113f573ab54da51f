"""The settings of the Scrapy project. The defaults of a crawl are in default_settings.py."""

BOT_NAME = "blogcrawl"
COMMANDS_MODULE = "blogcrawl.commands"
SPIDER_MODULES = ["blogcrawl.spiders"]
ADDONS = {"blogcrawl.addon.Addon": 100}
