"""`ADDONS = {"blogcrawl.addon.Addon": 100}` gives a Scrapy project the `blogs` spider and the pipelines."""

from scrapy.settings import BaseSettings

SPIDER_MODULE = "blogcrawl.spiders"
# They precede the project's own pipelines, which then receive finished posts.
PIPELINES = {"blogcrawl.pipelines.PostPipeline": -2, "blogcrawl.pipelines.DeduplicationPipeline": -1}


class Addon:
    """Changes no other setting: the `blogs` spider sets its own defaults, so other spiders are unaffected."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        modules = settings.getlist("SPIDER_MODULES")
        if SPIDER_MODULE not in modules:
            # It comes first, so that a project's own spider named `blogs` takes precedence.
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", [SPIDER_MODULE, *modules], priority)

    def update_settings(self, settings: BaseSettings) -> None:
        for path, order in PIPELINES.items():
            settings["ITEM_PIPELINES"].set(path, order, "addon")
