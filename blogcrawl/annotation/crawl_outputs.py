"""Selects the pages of a crawl that most need a review, and loads their items, templates and WARC records."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from blogcrawl.annotation.tasks import Blog, InputError, Task, build_url_target, get_draft_path
from blogcrawl.processing.tasks import ExtractionConfig
from blogcrawl.sources.seed_urls import parse_seed
from blogcrawl.storage.blogs import load_all_blogs
from blogcrawl.storage.corrections import CrawlCommand, load_command, load_corrections
from blogcrawl.storage.database import StorageError, get_default_state_path, open_database
from blogcrawl.storage.documents import load_templates
from blogcrawl.storage.files import detect_format
from blogcrawl.storage.output_reader import JSON_LINES_FORMATS, read_items
from blogcrawl.storage.reports import load_rejected_candidates
from blogcrawl.storage.warc_directories import load_warc_directories
from blogcrawl.training.annotations import is_annotated
from blogcrawl.urls import compute_host_key
from blogcrawl.warc.index import WarcIndex

# A blog's median and most confident posts are offered after these, to reveal regressions.
LOW_CONFIDENCE_POST_COUNT = 3
REJECTED_PAGE_COUNT = 3


class _PostSummary(NamedTuple):
    confidence: float
    url: str


class CrawlOutput:
    """An output, with its state and its WARC files if it has them."""

    def __init__(self, path: Path, model: str | None) -> None:
        """`model` replaces the one that the crawl used. Raise StorageError if the state is unreadable."""
        self.path = path
        self.command: CrawlCommand | None = None
        self._model = model
        self._configs: dict[str, ExtractionConfig] = {}
        self._rejections: dict[str, dict[str, str]] = {}  # By blog URL, and then by page URL.
        self._archive = WarcIndex([])
        if (state_path := get_default_state_path(path)).is_file():
            self._read_state(state_path)

    def select_tasks(self, output_directory: Path, limit: int) -> list[Task]:
        """Return a few pages of each blog, the least confident blog first, up to `limit` unsaved pages.

        Blogs with unsaved labels come first, so that a restart restores them. Other blogs with saved pages
        come last, so that a later session continues with new blogs.
        """
        posts = self._read_summaries()
        # Rejected pages are offered only for a blog that has more of them than posts.
        rejections = {
            blog_url: reasons
            for blog_url, reasons in self._rejections.items()
            if len(reasons) > len(posts[blog_url])
        }
        selections = {
            blog_url: [*_select_urls(summaries), *islice(rejections.get(blog_url, ()), REJECTED_PAGE_COUNT)]
            for blog_url, summaries in posts.items()
            if summaries or blog_url in rejections
        }
        if not selections:
            raise InputError(f"{self.path} contains no posts with an http or https URL.")

        def rank_blog(blog_url: str) -> tuple[bool, bool, float]:
            targets = [build_url_target(url, output_directory) for url in selections[blog_url]]
            has_draft = any(is_annotated(get_draft_path(target)) for target in targets)
            confidences = [post.confidence for post in posts[blog_url]] + [0] * len(
                rejections.get(blog_url, ())
            )
            return not has_draft, any(map(is_annotated, targets)), fmean(confidences)

        tasks = []
        for blog_url in sorted(selections, key=rank_blog):
            config = self._configs.get(blog_url) or ExtractionConfig(blog_url, self._model)
            blog = Blog(config, blog_url in self._configs, [post.url for post in posts[blog_url]])
            for url in selections[blog_url]:
                task = Task(build_url_target(url, output_directory), blog, url, seed=parse_seed(url))
                if limit > 0 or task.has_draft:
                    task.crawl_rejection = self._rejections.get(blog_url, {}).get(url)
                    limit -= not task.is_saved
                    tasks.append(task)
        self._attach_items({task.url: task for task in tasks})
        return tasks

    def _read_state(self, state_path: Path) -> None:
        with closing(open_database(state_path, is_read_only=True)) as database:
            self.command = command = load_command(database)
            if command and command.model and not self._model:
                file = command.directory / command.model
                self._model = str(file) if file.is_file() else command.model
            for key, blog in load_all_blogs(database).items():
                templates = tuple(template.json for template in load_templates(database, blog.id))
                corrections = load_corrections(database, key)
                config = ExtractionConfig(blog.url, self._model, templates=templates, corrections=corrections)
                self._configs[blog.url] = config
                self._rejections[blog.url] = load_rejected_candidates(database, blog.id)
            self._archive = WarcIndex(load_warc_directories(database, state_path))

    def _read_summaries(self) -> dict[str, list[_PostSummary]]:
        """Return each blog's posts, least confident first. A post's last line is its latest revision."""
        latest: dict[str, tuple[str, _PostSummary] | None] = {}
        for item in self._read_items():
            url = str(item["url"])
            blog_url = str(item.get("blog") or f"https://{compute_host_key(url)}/")
            summary = _PostSummary(float(item.get("confidence") or 0), url)
            is_usable = url.startswith("http") and not item.get("deleted")
            latest[str(item.get("id") or url)] = (blog_url, summary) if is_usable else None
        posts = defaultdict(list)
        for blog_url, summary in filter(None, latest.values()):
            posts[blog_url].append(summary)
        return defaultdict(list, {blog_url: sorted(summaries) for blog_url, summaries in posts.items()})

    def _read_items(self) -> Iterator[dict[str, Any]]:
        try:
            for item in read_items(self.path):
                url, confidence = item.get("url"), item.get("confidence") or 0
                if not isinstance(url, str) or not isinstance(confidence, int | float):
                    raise InputError(
                        f"{self.path} is not a crawl's output: an item has no valid url or confidence."
                    )
                yield item
        except StorageError as error:
            raise InputError(str(error)) from None

    def _attach_items(self, tasks: dict[str | None, Task]) -> None:
        """Give each task its item, and its page if that is archived. A feed's record lacks the page."""
        for item in self._read_items():
            if (task := tasks.get(item["url"])) and "text" in item:
                task.item = None if item.get("deleted") else item
        for task in tasks.values():
            if task.item and (archived := self._archive.find_post(str(task.item.get("id")))):
                task.document = archived.document if archived.document.body else None
                if archived.metadata:
                    task.blog.config = replace(task.blog.config, selectors=archived.metadata.selectors)


def _select_urls(posts: list[_PostSummary]) -> list[str]:
    """Return the least confident of the sorted `posts`, and then the median and the most confident one.

    Posts with equal confidence usually have the same defect, so different values are preferred.
    """
    first_posts = {next(group) for _, group in groupby(posts, lambda post: post.confidence)}
    least_confident = sorted(
        sorted(posts, key=lambda post: post not in first_posts)[:LOW_CONFIDENCE_POST_COUNT]
    )
    others = [post for post in posts if post not in least_confident]
    selected = [*least_confident, *others[(len(others) - 1) // 2 :][:1], *others[-1:]]
    return list(dict.fromkeys(post.url for post in selected))


def is_crawl_output(path: Path) -> bool:
    """Return whether the name of `path` is that of an output, which may be compressed."""
    return detect_format(path)[0] in (*JSON_LINES_FORMATS, "json", "csv", "xml")
