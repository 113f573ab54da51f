"""Scrapy settings for a polite, safe crawl of many hosts. docs/politeness.md explains them."""

from typing import Any

SETTINGS: dict[str, Any] = {
    # Politeness
    "USER_AGENT": "blogcrawl/0.2 (collects blog posts; obeys robots.txt)",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "BLOGCRAWL_MAX_WAIT": 120,
    "BLOGCRAWL_SERVER_RATE_FACTOR": 10,
    # Without Scrapy's Accept-Language, a blog responds in its own language.
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": None,
    },
    "REFERRER_POLICY": "no-referrer",
    # Concurrency across hosts
    "CONCURRENT_REQUESTS": 256,
    "SCHEDULER_PRIORITY_QUEUE": "blogcrawl.pqueues.HostPriorityQueue",
    "REACTOR_THREADPOOL_MAXSIZE": 32,
    "CONNECTION_KEEPALIVE_TIMEOUT": 15,
    # Safety
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_HANDLERS": {"data": None, "file": None, "ftp": None, "s3": None},
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "BLOGCRAWL_RENDERING_ENABLED": False,
    # Limits
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "BLOGCRAWL_SIZE_BUDGET": 64 * 2**20,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_TIMEOUT": 60,
    "REDIRECT_MAX_TIMES": 10,
    "METAREFRESH_MAXDELAY": 10,
    "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",  # The spider reports failures.
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
    "EXTENSIONS": {
        "blogcrawl.extensions.logfilter.LogFilterExtension": 0,
        "blogcrawl.middlewares.optouts.SiteOptOutsExtension": 0,
    },
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
        "blogcrawl.middlewares.samples.SampleBlogsMiddleware": 10,
        "blogcrawl.middlewares.auth.SeedAuthMiddleware": 300,
        "blogcrawl.middlewares.rendering.middleware.RenderingMiddleware": 540,
        "blogcrawl.middlewares.sizebudget.SizeBudgetMiddleware": 585,  # It measures decompressed bodies.
        "blogcrawl.middlewares.httpcompression.StrictCompressionMiddleware": 590,
        "blogcrawl.middlewares.mediatype.MediaTypeMiddleware": 595,
        "blogcrawl.middlewares.cookies.RedirectCookiesMiddleware": 700,
        # These follow HttpProxyMiddleware (750), and receive a response before RetryMiddleware (550) does.
        "blogcrawl.middlewares.network.PrivateNetworkMiddleware": 760,
        "blogcrawl.middlewares.robotstxt.RobotsTxtMiddleware": 770,
        "blogcrawl.middlewares.throttle.HostDelayMiddleware": 780,
        "blogcrawl.middlewares.serverlimit.ServerLimitMiddleware": 790,
        "blogcrawl.middlewares.shutdown.ShutdownMiddleware": 800,
    },
}
