"""Applies a directory of annotations to a crawl, and formats the command that does so."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from blogcrawl.extraction.corrections.scope import compute_scope_prefix, get_page_url
from blogcrawl.extraction.model import Model
from blogcrawl.sources.seed_urls import Seed
from blogcrawl.spider_arguments import ArgumentError
from blogcrawl.storage.blogs import load_all_blogs
from blogcrawl.storage.corrections import CrawlCommand, replace_corrections
from blogcrawl.storage.documents import load_templates
from blogcrawl.storage.reports import load_post_urls
from blogcrawl.training.annotations import Annotation, find_annotated_pages, is_annotated, load_annotation
from blogcrawl.training.corrections.fitting import fit_corrections
from blogcrawl.training.files import TrainingError
from blogcrawl.urls import compute_url_key

logger = logging.getLogger("blogcrawl")


def load_annotations(directory: Path) -> dict[Path, Annotation]:
    """Return the annotations in `directory`. Raise ArgumentError if it is missing or one is invalid."""
    if not directory.is_dir():
        raise ArgumentError(f"-a annotations={directory} is not a directory.")
    paths = find_annotated_pages(path for path in directory.iterdir() if not path.name.startswith("."))
    try:
        return {path: load_annotation(path).unparse_page() for path in sorted(paths) if is_annotated(path)}
    except TrainingError as error:
        raise ArgumentError(str(error)) from None


def store_corrections(
    database: Connection,
    directory: Path,
    annotations: Mapping[Path, Annotation],
    seeds: Sequence[Seed],
    model: Model,
) -> None:
    """Fit `annotations`, which are those in `directory`, and store the corrections of each seed's blog."""
    records = load_all_blogs(database)
    seed_urls = {compute_url_key(seed.url): seed.url for seed in seeds}
    home_keys = {
        key: compute_url_key(records[key].home_url or url) if key in records else key
        for key, url in seed_urls.items()
    }
    groups = defaultdict(list)
    for path, annotation in annotations.items():
        if key := _find_blog_key(annotation, home_keys):
            groups[key].append(replace(annotation, blog_url=seed_urls[key]))
        else:
            logger.warning("%s is not applied: it has no URL that belongs to one of the seeds.", path)
    sites = {}
    for key, group in groups.items():
        blog_id = records[key].id if key in records else -1
        templates = [template.json for template in load_templates(database, blog_id)]
        sites[key] = fit_corrections(
            map(Annotation.unparse_page, group), model, templates, load_post_urls(database, blog_id)
        )
    replace_corrections(database, directory, seed_urls, sites)
    page_count = sum(map(len, groups.values()))
    logger.info("Applying the annotations in %s (pages: %d, blogs: %d).", directory, page_count, len(sites))


def _find_blog_key(annotation: Annotation, home_keys: Mapping[str, str]) -> str | None:
    """Return the blog that the annotation names, or else the one whose URL is nearest above the page's."""
    if (key := compute_url_key(annotation.blog_url or "")) in home_keys:
        return key
    url = get_page_url(annotation.page)
    site_prefix = compute_scope_prefix(url, None)
    prefix_lengths = {
        key: len(compute_scope_prefix(url, f"https://{candidate}"))
        for key, home_key in home_keys.items()
        for candidate in (key, home_key)
        if compute_scope_prefix(f"https://{candidate}", None) == site_prefix
    }
    return max(prefix_lengths, key=lambda key: (prefix_lengths[key], -len(key)), default=None)


def format_apply_command(command: CrawlCommand, directory: Path) -> str:
    """Return the shell command that repeats `command` with the annotations in `directory`."""
    is_other_directory = command.directory != Path.cwd()
    argument = f"annotations={directory.absolute() if is_other_directory else directory}"
    prefix = f"cd {shlex.quote(str(command.directory))} && " if is_other_directory else ""
    return prefix + shlex.join(["blogcrawl", "crawl", "blogs", *command.arguments, "-a", argument])
