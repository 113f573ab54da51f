"""`scrapy crawl`, with exit codes that tell a scheduler how the crawl ended."""

import argparse
import gc
from typing import Any, ClassVar, override

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from blogcrawl._compat import create_crawler, get_spider_names
from blogcrawl.commands._base import BaseCommandMixin, add_output_formats, validate_name
from blogcrawl.exit_codes import ExitCode


class Command(BaseCommandMixin, crawl.Command):
    default_settings: ClassVar[dict[str, Any]] = {"LOG_LEVEL": "INFO"}

    @override
    def syntax(self) -> str:
        return "blogs [-a seeds=FILE_OR_URL] [-o posts.jsonl] [options]"

    @override
    def short_desc(self) -> str:
        return "Collect every post of a list of blogs"

    @override
    def long_desc(self) -> str:
        return (
            "Collect every post of a list of blogs. A later run adds only new, changed and deleted posts. "
            "Arguments, each given as -a NAME=VALUE: seeds=FILE_OR_URL, state=FILE, since=DATE, until=DATE, "
            "max_posts=N, full=true, reextract=true, markdown=true, html=true, comments=true, render=true, "
            "sources=page, jobs=N, shard=K/N, warc=DIRECTORY, annotations=DIRECTORY."
        )

    @override
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        add_output_formats(opts)
        super().process_options(args, opts)

    @override
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        if not args:
            raise UsageError
        validate_name("spider", args[0], get_spider_names(self))
        if len(args) > 1:
            raise UsageError("Give arguments as -a NAME=VALUE, such as -a seeds=FILE.", print_help=False)
        crawler = create_crawler(self, args[0])
        self.crawler_process.crawl(crawler, **opts.spargs)
        gc.freeze()  # The modules stay until the process ends, so the collector need not scan them.
        self.crawler_process.start()
        exit_code = getattr(crawler.spider, "exit_code", ExitCode.FINISHED)
        self.exitcode = int(ExitCode.FAILED if self.crawler_process.bootstrap_failed else exit_code)
