"""`blogcrawl annotate`: shows a model's labels in the browser, and saves the user's corrections."""

import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, override

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from blogcrawl.commands._base import BaseCommandMixin
from blogcrawl.terminal import sanitize_terminal_text

if TYPE_CHECKING:
    from blogcrawl.annotation.inputs import TaskList
    from blogcrawl.annotation.server import AnnotationServer
    from blogcrawl.annotation.tasks import Task


class Command(BaseCommandMixin, ScrapyCommand):
    requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {"LOG_LEVEL": "ERROR"}

    @override
    def syntax(self) -> str:
        return "[OUTPUT | URL | FILE | DIRECTORY]... [--out DIRECTORY]"

    @override
    def short_desc(self) -> str:
        return "Review and correct extracted posts in the browser"

    @override
    def long_desc(self) -> str:
        return (
            "Open a local web page that shows each page labelled Title, Post or Junk, and save your"
            " corrections. A crawl's output opens at its most doubtful blogs. Without arguments, the saved"
            " pages are opened again. A crawl with -a annotations=DIRECTORY applies the corrections."
        )

    @override
    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add(
            "--out", type=Path, default="annotations", metavar="DIRECTORY", help="where to save (%(default)s)"
        )
        add("--model", help="the model that labels first (BLOGCRAWL_MODEL, the crawl's model, or stacked)")
        add(
            "--limit",
            type=int,
            default=50,
            metavar="N",
            help="new pages to take from an output (%(default)s)",
        )
        add("--port", type=int, default=0, help="the port to listen on, on 127.0.0.1 (any free one)")
        add("--no-browser", action="store_true", help="print the URL without opening it")

    @override
    def run(self, args: list[str], opts: Namespace) -> None:
        from blogcrawl.annotation.server import AnnotationServer
        from blogcrawl.annotation.workspace import Workspace

        if not args and not opts.out.is_dir():
            raise UsageError("Give a crawl's output, a URL, an HTML file or a directory.")
        if opts.limit < 1 or not 0 <= opts.port <= 65535:
            raise UsageError("--limit must be at least 1, and --port from 0 to 65535.", print_help=False)
        with self.report_errors():
            task_list = self._collect_tasks(args or [str(opts.out)], opts)
            self._fetch_documents([task for task in task_list.tasks if not task.is_available])
            if not (tasks := [task for task in task_list.tasks if task.is_available]):
                raise UsageError("There is no page to annotate.", print_help=False)
            try:
                server = AnnotationServer(Workspace(tasks), opts.port)
            except OSError as error:
                raise UsageError(
                    f"Cannot use port {opts.port}: {error.strerror}.", print_help=False
                ) from None
            with server:
                _run_server(server, task_list, opens_browser=not opts.no_browser)

    def _collect_tasks(self, arguments: list[str], opts: Namespace) -> TaskList:
        from blogcrawl.annotation.inputs import TaskList
        from blogcrawl.annotation.tasks import InputError
        from blogcrawl.extraction.model import ModelError, load_model
        from blogcrawl.storage.files import make_writable_directory
        from blogcrawl.training.files import TrainingError

        assert self.settings is not None
        task_list = TaskList(opts.out, opts.model or self.settings.get("BLOGCRAWL_MODEL"), opts.limit)
        try:
            for argument in arguments:
                task_list.add_argument(argument)
            for model in {task.blog.config.model for task in task_list.tasks}:
                load_model(model)
        except (InputError, ModelError, TrainingError) as error:
            raise UsageError(str(error), print_help=False) from None
        make_writable_directory(opts.out)
        return task_list

    def _fetch_documents(self, tasks: list[Task]) -> None:
        if not (seeds := {task: task.seed for task in tasks if task.seed}):
            return
        from blogcrawl.offline.fetch import fetch_documents
        from blogcrawl.processing.document import Document
        from blogcrawl.urls import normalize_url

        print(f"Fetching {len(seeds)} page{'s' * (len(seeds) > 1)}...", file=sys.stderr)
        assert self.settings is not None
        results = fetch_documents(list(seeds.values()), self.settings)
        for task, seed in seeds.items():
            if isinstance(result := results[seed.url], Document):
                task.document, task.url = result, normalize_url(result.url)
            else:
                print(sanitize_terminal_text(f"Skipped {seed.url}: {result.message}."), file=sys.stderr)


def _run_server(server: AnnotationServer, task_list: TaskList, *, opens_browser: bool) -> None:
    import threading
    import webbrowser

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(
            f"Annotate at {server.url}\nPages are saved in {task_list.output_directory}. Ctrl-C stops.",
            flush=True,
        )
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    with server.lock:  # Waits for a save that is in progress.
        tasks = server.workspace.tasks
        if draft_count := sum(task.has_draft for task in tasks):
            print(f"\nPages with unsaved labels: {draft_count}. The same command restores them.")
        if any(task.is_saved for task in tasks):
            print(sanitize_terminal_text(_describe_next_step(task_list)))


def _describe_next_step(task_list: TaskList) -> str:
    from blogcrawl.annotation.crawl_corrections import format_apply_command

    directory = task_list.output_directory
    commands = [output.command for output in task_list.crawl_outputs if output.command]
    if commands:
        lines = [f"    {format_apply_command(command, directory)}" for command in commands]
        return "\n".join(["\nTo apply the corrections to the corpus and to all later crawls:", *lines])
    return (
        "\nTo apply the corrections to a corpus, add this to its crawl command:\n"
        f"    -a {shlex.quote(f'annotations={directory}')}\n"
        "To build a model that includes them:\n"
        f"    blogcrawl train {shlex.quote(str(directory))} --base stacked --out my-models"
    )
