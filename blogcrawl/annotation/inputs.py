"""Converts the arguments of `annotate` into the pages to annotate."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import urljoin

from blogcrawl.annotation.crawl_outputs import CrawlOutput, is_crawl_output
from blogcrawl.annotation.tasks import Blog, InputError, Task, build_target, build_url_target
from blogcrawl.offline.inputs import HTML_FILE_NAME
from blogcrawl.offline.mirror import FileUrlResolver
from blogcrawl.processing.tasks import ExtractionConfig
from blogcrawl.sources.seed_urls import parse_seed, quote_redacted
from blogcrawl.training.annotations import read_url_file
from blogcrawl.training.files import read_bytes
from blogcrawl.urls import compute_url_key, normalize_url


class TaskList:
    """The distinct pages that the arguments name. `model` is None unless the user chose one."""

    def __init__(self, output_directory: Path, model: str | None, limit: int) -> None:
        self.output_directory = output_directory
        self.crawl_outputs: list[CrawlOutput] = []
        self._model = model
        self._limit = limit
        self._tasks: dict[Path, Task] = {}
        self._blogs: dict[str, Blog] = {}
        self._resolver = FileUrlResolver()

    @property
    def tasks(self) -> list[Task]:
        """The pages, with those of one blog together."""
        return [
            task for blog in dict.fromkeys(task.blog for task in self._tasks.values()) for task in blog.tasks
        ]

    def add_argument(self, argument: str) -> None:
        """Add the pages of a URL, a file, a directory or a crawl's output. Raise InputError if it is none."""
        path = Path(argument)
        tasks: Iterable[Task]
        if path.is_dir():
            tasks = (self._build_file_task(file, path) for file in _find_html_files(path))
        elif path.exists() and is_crawl_output(path):
            self.crawl_outputs.append(output := CrawlOutput(path, self._model))
            tasks = output.select_tasks(self.output_directory, self._limit)
        elif path.exists():
            tasks = [self._build_file_task(path, path.parent)]
        elif seed := parse_seed(argument):
            target = build_url_target(seed.url, self.output_directory)
            tasks = [Task(target, self._get_blog(urljoin(seed.url, "/")), seed.url, seed=seed)]
        else:
            raise InputError(
                f"{quote_redacted(argument)} is neither a file that exists nor an http or https URL."
            )
        for task in tasks:
            if self._tasks.setdefault(task.target, task) is task:
                task.blog.tasks.append(task)

    def _get_blog(self, url: str) -> Blog:
        return self._blogs.setdefault(compute_url_key(url) or url, Blog(ExtractionConfig(url, self._model)))

    def _build_file_task(self, file: Path, input_directory: Path) -> Task:
        """Return the task of `file`. It is saved under the same name, unless another page has that name."""
        content = read_bytes(file)
        target = self.output_directory / f"{file.stem}.html"
        other = target if target.exists() else self._tasks[target].file if target in self._tasks else None
        if other and other.read_bytes() != content:
            target = build_target(
                f"{file.absolute().parent.name}-{file.stem}", content, self.output_directory
            )
        if url := read_url_file(file.with_suffix(".url")):
            blog_url = read_url_file(file.with_suffix(".blog")) or urljoin(url, "/")
        else:
            url, blog_url = self._resolver.resolve_urls(file.resolve(), input_directory.resolve(), content)
        return Task(target, self._get_blog(blog_url), normalize_url(url), file=file)


def _find_html_files(directory: Path) -> Iterator[Path]:
    files = sorted(
        file
        for file in directory.rglob("*")
        if HTML_FILE_NAME.search(file.name)
        and not any(part.startswith(".") for part in file.relative_to(directory).parts)
        and file.is_file()
    )
    if not files:
        raise InputError(f"{directory} contains no HTML files.")
    return iter(files)
