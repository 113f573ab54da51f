"""Builds annotations and workspaces for tests."""

from dataclasses import replace

import numpy as np

from blogcrawl.annotation.inputs import TaskList
from blogcrawl.annotation.workspace import Workspace
from blogcrawl.extraction.corrections.labels import expand_page
from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.page import Page
from blogcrawl.resources import SAMPLES
from blogcrawl.training.annotations import Annotation
from blogcrawl.training.corrections.fitting import fit_site, group_by_site

SAMPLE_POST = SAMPLES / "slow-loaf.example/why-my-rye-was-gummy/index.html"


def collect_tasks(output_directory, *arguments, model=None, limit=50):
    output_directory.mkdir(exist_ok=True)
    task_list = TaskList(output_directory, model, limit)
    for argument in arguments:
        task_list.add_argument(str(argument))
    return task_list.tasks


def open_workspace(output_directory, *arguments, model=None):
    return Workspace(collect_tasks(output_directory, *arguments, model=model))


def correct_model(base, annotations):
    sites = tuple(fit_site(group, base) for group in group_by_site(annotations))
    return replace(base, corrections=base.corrections.extend(sites))


def build_annotation(html, url, title=None, lines=(), blog_url=None):
    """The first row whose text is `title` is Title, and each row whose text is in `lines` is Post."""
    page = expand_page(Page(html, url))
    labels = np.array([POST if text and text in lines else JUNK for text in page.table.texts])
    if title:
        labels[page.table.texts.index(title)] = TITLE
    assert set(lines) <= set(page.table.texts)
    return Annotation(page, labels, blog_url)
