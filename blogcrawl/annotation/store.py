"""Reads and writes a page's saved annotation and its draft, and detects conflicting edits."""

from hashlib import blake2b

from blogcrawl.annotation.tasks import Task
from blogcrawl.training.annotations import LABEL_SUFFIXES, SUFFIXES, Annotation, write_annotation


class ConflictError(Exception):
    """Another tab or process has changed the page's labels since this tab read them."""


def compute_version(task: Task) -> str:
    """Return a value that changes whenever the saved or the unsaved labels do."""
    digest = blake2b(digest_size=8)
    for path in (task.target, task.draft):
        for file in map(path.with_suffix, LABEL_SUFFIXES.values()):
            digest.update(file.read_bytes() if file.exists() else b"none")
    return digest.hexdigest()


def validate_version(task: Task, version: str | None) -> None:
    """Raise ConflictError unless `version` is current. None overwrites any version."""
    if version is not None and version != compute_version(task):
        raise ConflictError("Another tab has changed this page's labels.")


def save_draft(task: Task, annotation: Annotation) -> None:
    """Store labels that are not saved, with the page, which may have changed by the next session."""
    task.draft.parent.mkdir(exist_ok=True)
    write_annotation(task.draft, annotation)


def save_annotation(task: Task, annotation: Annotation) -> None:
    """Store the labels in the output directory, and delete the draft."""
    write_annotation(task.target, annotation)
    delete_draft(task)


def delete_draft(task: Task) -> None:
    """Delete the draft, if there is one. NAME.html is deleted first, so no incomplete draft is opened."""
    for file in map(task.draft.with_suffix, SUFFIXES):
        file.unlink(missing_ok=True)
