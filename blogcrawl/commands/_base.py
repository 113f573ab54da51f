"""Behaviour that every blogcrawl command shares: option validation, usage text and error reporting."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from scrapy.exceptions import UsageError

from blogcrawl.exit_codes import ExitCode
from blogcrawl.terminal import sanitize_terminal_text


class BaseCommandMixin:
    """Rejects unknown options, which Scrapy would pass on as arguments. List it before the base class.

    It does not derive from ScrapyCommand, because Scrapy would then list it as a command.
    """

    exitcode: int

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)  # type: ignore[misc]
        self._parser = parser
        if "scrapy" not in parser.prog and parser.usage:
            parser.prog = "blogcrawl"
            parser.usage = parser.usage.replace("scrapy", "blogcrawl", 1)

    def process_options(self, args: list[str], opts: Namespace) -> None:
        for argument in args:
            if argument.startswith("-") and argument != "-":
                validate_name("option", argument.partition("=")[0], self._parser._option_string_actions)
        super().process_options(args, opts)  # type: ignore[misc]

    @contextmanager
    def report_errors(self, *input_errors: type[Exception]) -> Iterator[None]:
        """Convert Ctrl-C, a storage error or one of `input_errors` to a message and an exit code."""
        import sqlite3

        from blogcrawl.storage.database import StorageError
        from blogcrawl.storage.lock import StateLockedError

        reported_errors: tuple[type[Exception], ...] = (StorageError, sqlite3.Error, OSError, *input_errors)
        try:
            yield
        except BrokenPipeError:  # The reader of stdout, such as `head`, has closed the pipe.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except reported_errors as error:
            print(sanitize_terminal_text(f"ERROR: {error}"), file=sys.stderr)
            is_locked = isinstance(error, StateLockedError)
            self.exitcode = ExitCode.ALREADY_RUNNING if is_locked else ExitCode.NOT_STARTED
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            self.exitcode = ExitCode.INTERRUPTED


def add_output_formats(opts: Namespace) -> None:
    """Rewrite the values of -o and -O so that Scrapy accepts compressed names such as a.csv.gz."""
    from blogcrawl.extensions.feed_settings import add_format_suffix

    opts.output = opts.output and list(map(add_format_suffix, opts.output))
    opts.overwrite_output = opts.overwrite_output and list(map(add_format_suffix, opts.overwrite_output))


def validate_name(kind: str, name: str, valid_names: Collection[str]) -> str:
    """Return `name` if it is in `valid_names`; otherwise raise a UsageError with the closest match."""
    if name in valid_names:
        return name
    matches = get_close_matches(name.lower(), valid_names, n=1)
    suggestion = f"Did you mean {matches[0]}?" if matches else f"Choose from {', '.join(valid_names)}."
    raise UsageError(f"There is no {kind} {name!r}. {suggestion}", print_help=False)
