"""The actions that the page in the browser can request."""

from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import numpy as np

from blogcrawl.annotation import store
from blogcrawl.annotation.open_page import OpenPage, parse_for_saving
from blogcrawl.annotation.previews import BlogPreview, load_document
from blogcrawl.annotation.selectors import build_css_selector
from blogcrawl.annotation.tasks import Task
from blogcrawl.extraction.classifiers import CLASSIFIERS
from blogcrawl.extraction.classifiers.features import compute_node_features
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.corrections.keys import get_row_content
from blogcrawl.extraction.corrections.labels import expand_page, label_post
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.html.table import LABEL_NAMES, NodeTable
from blogcrawl.extraction.model import DEFAULT_MODEL, load_model
from blogcrawl.extraction.regions.classification import classify_page
from blogcrawl.training.annotations import load_annotation
from blogcrawl.training.files import TrainingError
from blogcrawl.training.node_ids import get_row_ids

type Reply = dict[str, Any]

_MIN_LINK_SHARE = 0.8
_MAX_NAME_LENGTH = 60


class Workspace:
    """`page` is an index of `tasks`, and `labels` has a value for each row of the expanded page.

    `version` is the one that the tab last received. An action raises ConflictError if it is out of date.
    """

    ACTIONS = (
        "list_pages",
        "open_page",
        "classify_page",
        "inspect_row",
        "edit_labels",
        "save_labels",
        "compare_pages",
    )

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks
        self.models = list(
            dict.fromkeys([*(task.blog.config.model or DEFAULT_MODEL for task in tasks), *CLASSIFIERS])
        )
        self._get_preview = lru_cache(maxsize=4)(BlogPreview)
        self._open_pages: dict[int, OpenPage] = {}

    def list_pages(self) -> Reply:
        """Return the pages and the models."""
        pages = [
            {
                "name": unquote(task.url) if task.url else str(task.file),
                "blog": task.blog.config.blog_url,
                "isSaved": task.is_saved,
                "hasDraft": task.has_draft,
                "confidence": task.item.get("confidence") if task.item else None,
            }
            for task in self.tasks
        ]
        return {"pages": pages, "models": self.models}

    def open_page(self, page: int) -> Reply:
        """Return the rows with their unsaved, saved or predicted labels. None of the markup is sent."""
        self._open_pages.pop(page, None)  # Other pages of the blog may have been corrected since.
        opened = self._get_page(page)
        task, table, stored = opened.task, opened.page.table, opened.load_stored_labels()
        labels = load_annotation(task.draft).labels * table.has_content if task.has_draft else stored
        return opened.describe_labels(labels) | {
            "storedLabels": stored.tolist(),
            "predictedLabels": opened.prediction.labels.tolist(),
            "rejection": opened.prediction.rejection,
            "ids": get_row_ids(opened.page),
            "tags": table.tags,
            "classNames": table.class_names,
            "texts": table.texts,
            "mediaNames": [_get_media_name(table, row) for row in range(len(table))],
            "parents": table.parents.tolist(),
            "ends": table.subtree_ends.tolist(),
            "isPreformatted": table.is_preformatted.tolist(),
            "isLink": (table.link_char_counts > _MIN_LINK_SHARE * table.char_counts).tolist(),
        }

    def classify_page(self, page: int, model: str) -> Reply:
        """Return the labels of `model`. Only the page's own model has the blog's template."""
        opened = self._get_page(page)
        if model == (opened.task.blog.config.model or DEFAULT_MODEL):
            return {"labels": opened.prediction.labels.tolist()}
        post = extract_post(opened.original, load_model(self._validate_model(model)))
        return {"labels": label_post(post, opened.page).tolist()}

    def inspect_row(self, page: int, model: str, row: int) -> Reply:
        """Return the row's selector, and its features and probabilities unless the row is collapsed."""
        opened, classifier = self._get_page(page), load_model(self._validate_model(model)).classifier
        details: Reply = {"selector": build_css_selector(opened.page.table.elements[row])}
        if (original_row := opened.find_original_row(row)) is None:
            return details | {"features": {}, "probabilities": None, "rules": None}
        classified = classify_page(opened.original, classifier)
        list_rules = getattr(classifier, "list_fired_rules", None)
        features = add_structure_features(classified.table, compute_node_features(opened.original))
        return details | {
            "features": {name: round(float(values[original_row]), 3) for name, values in features.items()},
            "probabilities": dict(
                zip(LABEL_NAMES, classified.probabilities[original_row].tolist(), strict=True)
            ),
            "rules": list_rules(classified.table, classified.features)[original_row] if list_rules else None,
        }

    def edit_labels(self, page: int, labels: list[int], version: str | None) -> Reply:
        """Store `labels` as the page's draft, and return the title and text that they give."""
        opened = self._get_page(page)
        annotation = opened.build_annotation(labels)
        store.validate_version(opened.task, version)
        if np.array_equal(annotation.labels, opened.load_stored_labels()):
            store.delete_draft(opened.task)
        else:
            store.save_draft(opened.task, annotation)
        return opened.describe_labels(annotation.labels)

    def save_labels(self, page: int, labels: list[int], version: str | None) -> Reply:
        """Write the annotation to the output directory."""
        opened = self._get_page(page)
        annotation = opened.build_annotation(labels)
        store.validate_version(opened.task, version)
        store.save_annotation(opened.task, annotation)
        return opened.describe_labels(annotation.labels) | {"path": str(opened.task.target)}

    def compare_pages(self, page: int, labels: list[int]) -> Reply:
        """Return how `labels`, with the blog's saved pages, change the blog's other pages."""
        opened = self._get_page(page)
        preview = self._get_preview(opened.task.blog)
        corrections = preview.fit_corrections(opened.task, opened.build_annotation(labels))
        changes = preview.compare_pages(opened.task, corrections)
        return {"changes": [change | {"page": self.tasks.index(task)} for task, change in changes]}

    def _get_page(self, page: int) -> OpenPage:
        if not 0 <= page < len(self.tasks):
            raise ValueError(f"page is {page}; expected 0 to {len(self.tasks) - 1}.")
        if page not in self._open_pages:
            task = self.tasks[page]
            parsed = parse_for_saving(load_document(task))
            if parsed.rejection:
                raise TrainingError(f"{task.file or task.url}: the page is {parsed.rejection}.")
            expanded, preview = expand_page(parsed), self._get_preview(task.blog)
            prediction = preview.predict(task, expanded, preview.fit_corrections(task, None))
            self._open_pages = dict(list(self._open_pages.items())[-3:]) | {
                page: OpenPage(task, expanded, prediction)
            }
        return self._open_pages[page]

    def _validate_model(self, model: str) -> str:
        if model not in self.models:
            raise ValueError(f"model is {model!r}; expected one of {self.models}.")
        return model


def _get_media_name(table: NodeTable, row: int) -> str:
    """Return the file name of the last image or embed in `row`, or "" if the row has text or no such URL."""
    url = "" if table.texts[row] else get_row_content(table, row).strip()
    return "" if url.startswith("data:") else url.partition("?")[0].rpartition("/")[2][:_MAX_NAME_LENGTH]
