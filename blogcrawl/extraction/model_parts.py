"""The file format of the shipped region and page type models: a JSON header and arrays in one .npz file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blogcrawl.resources import get_data_directory


def load_shipped_part(file_name: str) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Return the header and the arrays of the file `file_name` in the directory of shipped models."""
    with np.load(get_data_directory("models") / file_name, allow_pickle=False) as file:
        arrays = dict(file)
    return json.loads(arrays.pop("header").tobytes()), arrays


def save_part(path: Path, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write `header` and `arrays` to `path`, in the format that `load_shipped_part` reads."""
    encoded_header = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, header=encoded_header, **arrays)
