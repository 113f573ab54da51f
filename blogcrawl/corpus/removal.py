"""`blogcrawl remove`: erases a blog or a post from a state, its outputs and its WARC files.

The exclusion is committed first, and the state's rows are deleted last. After a kill at any point, a crawl
therefore loses and repeats nothing, and the same command can identify what remains to be erased.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from blogcrawl.corpus.filters import compute_blog_key
from blogcrawl.corpus.rewriting import remove_items
from blogcrawl.storage import removal
from blogcrawl.storage.blogs import load_all_blogs
from blogcrawl.storage.checkpoints import CheckpointStore
from blogcrawl.storage.database import StorageError, open_database
from blogcrawl.storage.exclusions import ExclusionKind, add_exclusion, is_excluded
from blogcrawl.storage.files import detect_format
from blogcrawl.storage.lock import lock_state
from blogcrawl.storage.output_reader import Item, read_items
from blogcrawl.storage.outputs import BATCH_ID_PLACEHOLDER, find_batch_files
from blogcrawl.storage.posts import compute_fingerprints, find_post
from blogcrawl.storage.recovery import recover_output
from blogcrawl.storage.warc_directories import load_warc_directories
from blogcrawl.urls import compute_post_id
from blogcrawl.warc.writer import remove_posts


class ItemIdentity(NamedTuple):
    post_id: str
    url_id: str  # The ID that its present URL would give. It differs if the post has moved.
    blog_key: str


@dataclass
class Target:
    """The blog or post to remove. A post has no `blog_keys`."""

    post_ids: set[str]
    blog_keys: set[str] = field(default_factory=set)
    blog_ids: set[int] = field(default_factory=set)
    post_rows: removal.PostRows | None = None

    def matches(self, identity: ItemIdentity) -> bool:
        """Return whether the item with `identity` is to be removed."""
        return not self.post_ids.isdisjoint(identity[:2]) or identity.blog_key in self.blog_keys


class RemovalSummary(NamedTuple):
    kind: ExclusionKind
    counts: dict[Path, int]  # The revisions removed from each output and WARC directory.


def remove_url(
    url: str, state_path: Path, output_paths: Sequence[Path], warc_directories: Sequence[Path] = ()
) -> RemovalSummary | None:
    """Remove the post or blog at `url`, also from the other files that the state records.

    Return None, and remove nothing, if `url` is unknown. Raise StorageError or OSError.
    """
    with _open_locked(state_path) as database:
        store = CheckpointStore(database, state_path)
        formats = {path.resolve(): detect_format(path)[0] for path in output_paths} | _recover_outputs(
            database, store
        )
        identities = {path: _count_identities(path, output_format) for path, output_format in formats.items()}
        target = _find_target(
            database, url, {identity for counts in identities.values() for identity in counts}
        )
        if not target:
            return None
        kind = ExclusionKind.BLOG if target.blog_keys else ExclusionKind.POST
        with database:
            for key in target.blog_keys or target.post_ids:
                add_exclusion(database, kind, key)
            if kind == ExclusionKind.POST:
                _exclude_fingerprints(database, target.post_ids, compute_post_id(url))

        counts = {}
        for path, output_format in formats.items():
            counts[path] = sum(
                count for identity, count in identities[path].items() if target.matches(identity)
            )
            if counts[path]:
                with _suspend_checkpoint(database, store, path):
                    remove_items(path, output_format, lambda item: target.matches(_identify_item(item)))
        recorded_directories = load_warc_directories(database, state_path)
        for directory in sorted({path.resolve() for path in (*warc_directories, *recorded_directories)}):
            counts[directory] = remove_posts(
                directory,
                lambda post: target.matches(_identify_item({"id": post.post_id, "blog": post.blog_url})),
            )
        removal.erase_rows(database, target.blog_ids, target.post_rows)
    return RemovalSummary(kind, counts)


def undo_exclusion(url: str, state_path: Path) -> bool:
    """Let later crawls include the post or blog at `url` again. Return whether it was excluded."""
    with _open_locked(state_path) as database, database:
        return bool(removal.delete_exclusions(database, (compute_blog_key(url), compute_post_id(url))))


def _exclude_fingerprints(database: Connection, post_ids: set[str], url_id: str) -> None:
    """Keep the posts excluded when their URLs change."""
    for post_id in post_ids:
        if post := find_post(database, post_id):
            for fingerprint in compute_fingerprints(post):
                add_exclusion(database, ExclusionKind.FINGERPRINT, f"{fingerprint} {url_id}")


@contextmanager
def _open_locked(state_path: Path) -> Iterator[Connection]:
    lock = lock_state(state_path)
    try:
        with closing(open_database(state_path)) as database:
            yield database
    finally:
        lock.release()


def _recover_outputs(database: Connection, store: CheckpointStore) -> dict[Path, str]:
    """Recover from a killed crawl, and return the format of each output that the state records."""
    checkpoints = store.load()
    is_sole_output = sum(checkpoint.is_unfinished for checkpoint in checkpoints.values()) <= 1
    formats: dict[Path, str] = {}
    with database:
        for path, checkpoint in checkpoints.items():
            if BATCH_ID_PLACEHOLDER.search(str(path)):
                formats |= dict.fromkeys(find_batch_files(path).values(), checkpoint.format)
            elif path.is_file() and checkpoint.matches_file(path):
                recover_output(database, path, checkpoint, is_sole_output=is_sole_output)
                store.save(
                    path, checkpoint.format, is_unfinished=False, has_only_samples=checkpoint.has_only_samples
                )
                formats[path] = checkpoint.format
    return formats


@contextmanager
def _suspend_checkpoint(database: Connection, store: CheckpointStore, path: Path) -> Iterator[None]:
    """Set the checkpoint to size 0 during the block, so that it matches both the old and the new file."""
    checkpoint = store.load().get(path)
    if not checkpoint or not checkpoint.matches_file(path):
        yield
        return
    with database:
        store.put(path, checkpoint._replace(size=0, tail_checksum=0))
    yield
    with database:
        store.save(path, checkpoint.format, is_unfinished=False, has_only_samples=checkpoint.has_only_samples)


def _count_identities(path: Path, output_format: str) -> Counter[ItemIdentity]:
    counts = Counter(map(_identify_item, read_items(path, output_format)))
    if any(not identity.post_id for identity in counts):
        raise StorageError(
            f"{path} has items with neither an id nor a url, so its posts cannot be identified."
        )
    return counts


def _identify_item(item: Item) -> ItemIdentity:
    url_id = compute_post_id(str(item["url"])) if item.get("url") else ""
    return ItemIdentity(str(item.get("id") or url_id), url_id, compute_blog_key(str(item.get("blog") or "")))


def _find_target(database: Connection, url: str, identities: set[ItemIdentity]) -> Target | None:
    """Return the post at `url`, or else the blog with that seed, or None. A post is the smaller removal."""
    url_id, key = compute_post_id(url), compute_blog_key(url)
    item_ids = {item.post_id for item in identities if url_id in item[:2]}
    rows = removal.find_post_rows(database, url, item_ids)
    if (post_ids := rows.post_ids | item_ids) or is_excluded(database, ExclusionKind.POST, url_id):
        former_ids = {item.url_id for item in identities if item.post_id in post_ids and item.url_id}
        return Target({url_id, *post_ids, *former_ids}, post_rows=rows)

    target = Target(set(), {key})
    for blog_key, blog in load_all_blogs(database).items():
        if key in (blog_key, compute_blog_key(blog.home_url or blog.url)):
            target.blog_keys.add(blog_key)
            target.blog_ids.add(blog.id)
            target.post_ids |= removal.load_post_ids(database, blog.id)
    is_known = target.blog_ids or any(item.blog_key == key for item in identities)
    return target if is_known or is_excluded(database, ExclusionKind.BLOG, key) else None
