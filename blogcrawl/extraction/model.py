"""A trained model, and its file: a ZIP archive of a JSON header and NumPy arrays, which runs no code."""

import json
import os
import zipfile
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from blogcrawl.extraction.classifiers import CLASSIFIERS, Classifier
from blogcrawl.extraction.classifiers.serialization import (
    deserialize_classifier,
    get_classifier_name,
    serialize_classifier,
)
from blogcrawl.extraction.corrections.site import Corrections
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.assessment import assess_page
from blogcrawl.extraction.page_type.model import PageTypeModel, load_page_type_model
from blogcrawl.extraction.regions.classification import classify_page
from blogcrawl.extraction.regions.model import RegionModel, load_region_model
from blogcrawl.extraction.regions.prediction import predict_region
from blogcrawl.resources import get_data_directory

FORMAT = "blogcrawl model"
VERSION = 2
DEFAULT_MODEL = "stacked"
MAX_MODEL_BYTES = 512 * 1024 * 1024
_MAX_WEIGHT = 1e9
_HEADER_NAME = "model.json"
_VALIDATION_PAGE = '<h1>Title</h1><div><p>Text.</p><p class="share">Share</p></div>'


class ModelError(ValueError):
    """A model file is missing, damaged, or of an unsupported version."""


@dataclass(frozen=True, eq=False)
class Model:
    """A node classifier, and the parts that it is used with. A part that is None is the shipped one."""

    classifier: Classifier
    custom_region: RegionModel | None = None
    custom_page_type: PageTypeModel | None = None
    corrections: Corrections = field(default_factory=Corrections)

    @property
    def name(self) -> str:
        """The kind of the node classifier: a key of CLASSIFIERS."""
        return get_classifier_name(self.classifier)

    @property
    def region(self) -> RegionModel:
        """The model that selects a post's rows."""
        return self.custom_region or load_region_model()

    @property
    def page_type(self) -> PageTypeModel:
        """The model that decides whether a page is a post."""
        return self.custom_page_type or load_page_type_model()

    def __str__(self) -> str:
        """Return the rules of a classifier that has rules."""
        return str(self.classifier) if self.name in ("heuristic", "tbl") else f"<{self.name} model>"


def load_model(source: Model | str | os.PathLike[str] | None = None) -> Model:
    """Return the shipped model named `source`, or the one in that file. Raise ModelError if there is none."""
    if isinstance(source, Model):
        return source
    source = source or DEFAULT_MODEL
    if isinstance(source, str) and source.lower() in CLASSIFIERS:
        return _load_shipped_model(source.lower())
    path = Path(source).expanduser()
    if not path.is_file():
        raise ModelError(f"There is no model file {path}. The shipped models are {', '.join(CLASSIFIERS)}.")
    status = path.stat()
    return _read_model(path.absolute(), (status.st_mtime_ns, status.st_size))


def save_model(model: Model, path: Path) -> None:
    """Replace `path` with `model`. Equal models give equal bytes."""
    values, arrays = serialize_classifier(model.classifier)
    header = {"format": FORMAT, "version": VERSION, "classifier": model.name, "values": values}
    for name, part in (("region", model.custom_region), ("page_type", model.custom_page_type)):
        if part:
            header[name] = part.to_json()
            arrays |= part.to_arrays()
    temporary_path = path.with_name(path.name + ".part")
    with zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER_NAME, "w") as member:
            member.write(json.dumps(header | model.corrections.to_json()).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    temporary_path.replace(path)


@lru_cache
def _load_shipped_model(name: str) -> Model:
    return load_model(get_data_directory("models") / f"{name}.model")


@lru_cache(maxsize=8)
def _read_model(path: Path, _file_version: tuple[int, int]) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise ModelError(
                    f"{path} unpacks to more than {MAX_MODEL_BYTES >> 20} MB, the limit for a model."
                )
            header = json.loads(archive.read(_HEADER_NAME), parse_constant=_reject_constant)
            if header["format"] != FORMAT or header["version"] not in (1, VERSION):
                raise ModelError(
                    f"{path} is in format {header['format']!r}, version {header['version']!r};"
                    f" this release reads {FORMAT!r}, versions 1 and {VERSION}."
                )
            arrays = {
                name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEADER_NAME
            }
        return _build_model(header, arrays)
    except ModelError:
        raise
    except KeyError as error:
        raise ModelError(f"{path} is damaged, or is not a blogcrawl model: {error} is missing.") from error
    except Exception as error:  # A damaged archive, header or array can raise nearly anything.
        raise ModelError(f"{path} is damaged, or is not a blogcrawl model: {error}") from error


def _reject_constant(constant: str) -> NoReturn:
    raise ValueError(f"its header contains {constant}; expected finite numbers.")


def _build_model(header: dict[str, Any], arrays: dict[str, Any]) -> Model:
    """Version 1 also has `sign_weights`, which the page type model replaces."""
    for name, array in arrays.items():
        if not (np.abs(array) < _MAX_WEIGHT).all():
            raise ValueError(f"the array {name} contains NaN, or a number that is not below {_MAX_WEIGHT:g}.")
    model = Model(
        deserialize_classifier(header["classifier"], header["values"], arrays),
        RegionModel.from_parts(header["region"], arrays) if "region" in header else None,
        PageTypeModel.from_parts(header["page_type"], arrays) if "page_type" in header else None,
        Corrections.from_json(header),
    )
    _validate_prediction(model)
    return model


def _validate_prediction(model: Model) -> None:
    """Parts that are inconsistent fail here, and not in the middle of a crawl."""
    page = Page(_VALIDATION_PAGE)
    probabilities = classify_page(page, model.classifier).probabilities
    if probabilities.shape != (len(page.table), 3) or not np.isfinite(probabilities).all():
        raise ValueError("its classifier does not give three finite probabilities for each row.")
    if model.custom_region or model.custom_page_type:
        region = predict_region(page, model.classifier, model.region)
        assess_page(page, region.title, region.title_row, region.body_rows, False, model.page_type)
