"""Makes a state and its outputs consistent again, after a kill or the loss of the state."""

import json
import os
from mmap import ACCESS_READ, mmap
from pathlib import Path
from sqlite3 import Connection

from blogcrawl.storage.checkpoints import Checkpoint, CheckpointStore
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.files import detect_format, find_last_member_end
from blogcrawl.storage.output_reader import JSON_LINES_FORMATS, is_incomplete_line, read_items
from blogcrawl.storage.outputs import BATCH_ID_PLACEHOLDER, DOCUMENT_FORMATS, Output, find_batch_files
from blogcrawl.storage.posts import restore_post


def recover_outputs(
    database: Connection, outputs: list[Output], store: CheckpointStore, *, is_state_named: bool
) -> None:
    """Recover the outputs of this run, and those that an unfinished run left under other names.

    Raises StorageError if this run could not append to an output safely.
    """
    # If one output's items counted as written, the other outputs would never receive them.
    is_sole_output = len(outputs) == 1
    outputs_by_path = {output.path.resolve(): output for output in outputs if output.path}
    checkpoints = store.load()
    for path, checkpoint in checkpoints.items():
        if path in outputs_by_path:
            continue
        is_batch_template = BATCH_ID_PLACEHOLDER.search(str(path))
        if is_batch_template and checkpoint.is_unfinished:
            _recover_batches(database, path, checkpoint, is_sole_output)
        if is_batch_template or not checkpoint.matches_file(path):
            store.delete(path)
        elif checkpoint.is_unfinished:
            if is_sole_output and checkpoint.format in JSON_LINES_FORMATS:
                recover_output(database, path, checkpoint)
            store.put(path, checkpoint._replace(is_unfinished=False))
    for path, output in outputs_by_path.items():
        if not output.overwrite:
            own_checkpoint = _validate_checkpoint(path, checkpoints.get(path), is_state_named)
            _prepare_append(database, output, path, own_checkpoint, is_sole_output)


def recover_output(
    database: Connection,
    path: Path,
    checkpoint: Checkpoint | None,
    output_format: str | None = None,
    *,
    is_sole_output: bool = True,
) -> None:
    """Make `path` end with a complete item, and make the state record every item that it contains.

    `checkpoint` must match the file. The items that an unfinished run wrote after it are recorded if `path`
    is that run's sole output and JSON Lines. Otherwise they are removed, and the next run writes them again.
    """
    if not path.exists():
        return
    output_format = output_format or (checkpoint.format if checkpoint else detect_format(path)[0])
    is_json_lines = output_format in JSON_LINES_FORMATS
    if checkpoint and checkpoint.is_unfinished and not (is_sole_output and is_json_lines):
        os.truncate(path, checkpoint.size)
    offset = checkpoint.size if checkpoint else 0
    if path.stat().st_size == offset or (checkpoint and not is_json_lines):
        return
    if compression := detect_format(path)[1]:
        _remove_incomplete_member(path, compression, checkpoint)
    else:
        _repair_last_line(path)
    for item in read_items(path, output_format, offset=offset, skip_invalid_lines=True):
        restore_post(database, item, is_from_interrupted_run=bool(checkpoint and checkpoint.is_unfinished))


def _validate_checkpoint(
    path: Path, checkpoint: Checkpoint | None, is_state_named: bool
) -> Checkpoint | None:
    """Return `checkpoint` if it matches the file. With a named state, an output may have been consumed."""
    if checkpoint is None or checkpoint.matches_file(path):
        return checkpoint
    if is_state_named:
        return None
    raise StorageError(
        f"{path} is missing, truncated or replaced, but its state records posts in it. "
        f"Use -O to crawl everything again, or -a state={path}.state to write only new posts."
    )


def _prepare_append(
    database: Connection, output: Output, path: Path, checkpoint: Checkpoint | None, is_sole_output: bool
) -> None:
    if output.is_durable_per_item:
        recover_output(database, path, checkpoint, output.format, is_sole_output=is_sole_output)
    elif checkpoint and checkpoint.is_unfinished and output.get_size():
        os.truncate(path, checkpoint.size)
    if output.format in DOCUMENT_FORMATS and output.get_size():
        raise StorageError(
            f"Cannot append to {path}: the result would not be valid {output.format.upper()}. "
            "Use -O to replace the file, or a .jsonl output to collect posts over several runs."
        )


def _recover_batches(
    database: Connection, batch_template: Path, checkpoint: Checkpoint, is_sole_output: bool
) -> None:
    """Recover the batch files of an unfinished run. Only the last of them can be incomplete."""
    paths = [
        path for index, path in sorted(find_batch_files(batch_template).items()) if index > checkpoint.size
    ]
    for path in paths:
        if is_sole_output and path != paths[-1]:
            recover_output(database, path, None, checkpoint.format)
        else:
            path.unlink()  # Its items are not recorded, so the next run writes them again.


def _remove_incomplete_member(path: Path, compression: str, checkpoint: Checkpoint | None) -> None:
    with path.open("r+b") as file:
        file.seek(checkpoint.size if checkpoint else 0)
        end_offset = find_last_member_end(file, compression)
        if end_offset == path.stat().st_size:
            return
        # If we did not write the member, it can contain any number of items.
        if not (checkpoint and checkpoint.is_unfinished):
            raise StorageError(
                f"Cannot append to {path}: it is not valid {compression} from byte {end_offset}."
            )
        file.truncate(end_offset)


def _repair_last_line(path: Path) -> None:
    """Remove the last line if it is an incomplete JSON object, or else make it end with a newline."""
    with path.open("r+b") as file:
        with mmap(file.fileno(), 0, access=ACCESS_READ) as content:
            line_offset = content.rfind(b"\n") + 1
        file.seek(line_offset)
        if not (line := file.read()):
            return
        try:
            json.loads(line)
        except ValueError, RecursionError:
            if is_incomplete_line(line):
                file.truncate(line_offset)
                return
        file.write(b"\n")
