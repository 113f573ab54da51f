"""One run's exclusive access to its state and outputs, and the rule for when the state is committed."""

import logging
import math
import os
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import IO

from blogcrawl.storage.blogs import load_all_blogs
from blogcrawl.storage.checkpoints import Checkpoint, CheckpointStore
from blogcrawl.storage.csv_upgrade import upgrade_output
from blogcrawl.storage.database import StorageError, get_default_state_path, open_database, reset_database
from blogcrawl.storage.lock import lock_state
from blogcrawl.storage.outputs import Output
from blogcrawl.storage.recovery import recover_outputs
from blogcrawl.storage.transactions import GroupCommit
from blogcrawl.storage.undo import start_undo_log, undo_written_posts

COMMIT_INTERVAL = 0.5  # seconds

logger = logging.getLogger(__name__)


class Session:
    """Commits the state only between transactions, and only when the outputs contain what it records."""

    def __init__(
        self, outputs: list[Output], state_path: Path | None, *, has_user_pipeline: bool = False
    ) -> None:
        """Lock the state, which by default is beside the first output file.

        With `has_user_pipeline`, a post counts as written even if there is no output.
        """
        self.outputs = outputs
        self._file_outputs = {output.path: output for output in outputs if output.path}
        self.output_paths = list(self._file_outputs)
        if state_path and state_path.resolve() in map(Path.resolve, self.output_paths):
            raise StorageError(f"{state_path} cannot be both an output and the state.")
        fixed_paths = (path for path, output in self._file_outputs.items() if not output.has_unique_name)
        self.state_path = state_path or next(map(get_default_state_path, fixed_paths), None)
        self._is_state_named = state_path is not None
        self._stores_items = bool(outputs) or has_user_pipeline
        # A rerun would erase a partial result, so the state must not record one.
        self._is_atomic = any(
            output.is_replaced_by_rerun and (self._is_state_named or not output.is_durable_per_item)
            for output in outputs
        )
        if self._is_atomic or not all(output.is_durable_per_item for output in outputs):
            interval = math.inf
        else:  # Items that a pipeline stored after the last commit cannot be recovered, and are repeated.
            interval = COMMIT_INTERVAL if outputs else 0
        self._group = GroupCommit(lambda: self._commit_state(is_unfinished=True), interval)
        # By blog ID. The next commit calls each once, which costs less than a write in every transaction.
        self.deferred_writes: dict[int, Callable[[], None]] = {}
        self._files: dict[Path, IO[bytes]] = {}
        self._checkpoints: dict[Path, Checkpoint] = {}
        self._initial_checkpoints: dict[Path, Checkpoint] = {}
        self._sizes: dict[Path, int] = {}
        self._truncated_paths: set[Path] = set()
        self._has_only_samples = False
        self._is_aborted = False
        self._output_error: StorageError | None = None
        self._resources = ExitStack()
        if self.state_path:
            self._resources.callback(lock_state(self.state_path).release)

    def get_warning(self) -> str | None:
        """Return a warning if this run will not store its posts or its state."""
        if not self._stores_items:
            return "No output was given (-o FILE), so no post is stored or recorded as written."
        if not self.state_path:
            return "This run has no state, so the next run will repeat its posts. Add -a state=FILE."
        return None

    def open(self, sample_keys: set[str] | None = None) -> None:
        """Open `database`, recover the outputs, and then truncate those that are to be overwritten.

        `sample_keys` are the keys of the sample blogs, if this run crawls them.
        """
        is_overwriting = any(output.overwrite for output in self.outputs)
        self._open_state(reset=is_overwriting and not self._is_state_named)
        if sample_keys is None and self._contains_only_samples():
            logger.info("Replacing the sample posts with the posts of your own blogs.")
            for path in self.output_paths:
                os.truncate(path, 0)
            self.database.close()
            self._open_state(reset=True)
        if self._stores_items:
            recover_outputs(self.database, self.outputs, self._store, is_state_named=self._is_state_named)
        if sample_keys is not None:
            self._validate_sample_crawl(sample_keys)
        for path, output in self._file_outputs.items():
            upgrade_output(self.database, self._store, output)
            self._files[path] = self._resources.enter_context(path.open("wb" if output.overwrite else "ab"))
        start_undo_log(self.database)
        self._commit_state(is_unfinished=True)
        self._initial_checkpoints = dict(self._checkpoints)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """Commit the block's changes to the state and the outputs together, or not at all.

        After an exception in any transaction, nothing more is committed.
        Raises StorageError at the end of the block if an output has failed.
        """
        try:
            async with self._group.join():
                try:
                    self._detect_truncation()
                    yield
                    self._detect_truncation()
                except BaseException:
                    self._is_aborted = True
                    raise
                self._raise_output_error()
        except Exception:
            self._is_aborted = True
            raise

    async def drain(self) -> None:
        """Wait for the active transactions to end, and let no other start."""
        await self._group.drain()

    def record_error(self, error: StorageError) -> None:
        """Prevent any further commit. This is the handler of the `output_failed` signal."""
        self._output_error = self._output_error or error

    def close(self, *, is_finished: bool) -> None:
        """Make the last commit, once the outputs are closed, and release the state.

        Raises StorageError if an output has failed and no transaction has raised an exception.
        """
        with self._resources:
            if not self._is_aborted:
                self._raise_output_error()
                if not self._group.active_count and (is_finished or not self._is_atomic):
                    self._commit_state(is_unfinished=False)

    def release(self) -> None:
        """Close and unlock the state without a commit. It can be called more than once."""
        self._resources.close()

    def _open_state(self, *, reset: bool) -> None:
        if reset and self.state_path:
            self.database = reset_database(self.state_path)
        else:
            self.database = open_database(self.state_path)
        self._resources.callback(self.database.close)
        self._store = CheckpointStore(self.database, self.state_path)

    def _contains_only_samples(self) -> bool:
        checkpoints = self._store.load()
        return bool(self._file_outputs) and all(
            (checkpoint := checkpoints.get(path.resolve()))
            and checkpoint.has_only_samples
            and checkpoint.matches_file(path)
            and (checkpoint.is_unfinished or checkpoint.size == output.get_size())
            for path, output in self._file_outputs.items()
        )

    def _validate_sample_crawl(self, sample_keys: set[str]) -> None:
        paths = [
            path for path, output in self._file_outputs.items() if output.get_size() and not output.overwrite
        ]
        blog_keys = set(load_all_blogs(self.database))
        if blog_keys - sample_keys or (paths and not blog_keys):
            raise StorageError(
                f"{paths[0] if paths else self.state_path} contains other blogs, so sample posts cannot be "
                "added to it. Give your blogs with -a seeds=FILE, or choose another output."
            )
        self._has_only_samples = not paths or self._contains_only_samples()

    def _raise_output_error(self) -> None:
        if self._output_error:
            raise self._output_error

    def _detect_truncation(self) -> None:
        """Record each output that has shrunk. A checkpoint does not cover the items written after it."""
        for path, file in self._files.items():
            size = os.fstat(file.fileno()).st_size
            if size < self._sizes.get(path, 0):
                self._truncated_paths.add(path)
            self._sizes[path] = size

    def _commit_state(self, *, is_unfinished: bool) -> None:
        if not self._stores_items or self._is_aborted:
            return
        for path, checkpoint in self._checkpoints.items():
            self._verify_output(path, checkpoint)
        while self.deferred_writes:
            self.deferred_writes.popitem()[1]()
        for output in self.outputs:
            if output.path:
                self._checkpoints[output.path] = self._store.save(
                    output.path,
                    output.format,
                    is_unfinished=is_unfinished,
                    has_only_samples=self._has_only_samples,
                )
            elif output.batch_template and output.is_readable:
                self._store.save(output.batch_template, output.format, is_unfinished=is_unfinished)
        self.database.commit()

    def _verify_output(self, path: Path, checkpoint: Checkpoint) -> None:
        """Raise StorageError unless `path` is still the file that contains this run's items."""
        file_status = os.fstat(self._files[path].fileno())  # While it is open, its inode cannot be reused.
        is_same_file = path.exists() and os.path.samestat(file_status, path.stat())
        if is_same_file and path not in self._truncated_paths and checkpoint.matches_file(path):
            return
        if not is_same_file and file_status.st_nlink:
            raise StorageError(f"The output {path} was moved during the run.")
        self.database.rollback()
        undo_written_posts(self.database)
        for output_path, initial_checkpoint in self._initial_checkpoints.items():
            self._store.put(output_path, initial_checkpoint)
        self.database.commit()
        raise StorageError(f"The output {path} was deleted or truncated, so no post of this run is recorded.")
