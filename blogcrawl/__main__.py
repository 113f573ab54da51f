"""The `blogcrawl` console script: Scrapy's command line with this project's settings."""

import os
import sys
from importlib import import_module

from scrapy.cmdline import execute

COMMAND_NAMES = ("crawl", "status", "export", "remove", "extract", "annotate", "train")


def print_help() -> None:
    """List blogcrawl's commands, without Scrapy's own."""
    print("Usage: blogcrawl <command> [options] [args]\n\nCommands:")
    for name in COMMAND_NAMES:
        print(f"  {name:<10}{import_module(f'blogcrawl.commands.{name}').Command().short_desc()}")
    print('\nRun "blogcrawl <command> --help" for the options of a command.')


def main() -> None:
    """Run the command in `sys.argv`."""
    os.environ["SCRAPY_SETTINGS_MODULE"] = "blogcrawl.settings"
    positional_arguments = [argument for argument in sys.argv[1:] if not argument.startswith("-")]
    if positional_arguments in ([], ["help"]):
        print_help()
    else:
        execute()


if __name__ == "__main__":
    main()
