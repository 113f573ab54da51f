"""Fits complete models: the node classifiers, then the region model, then the page type model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import process_time
from typing import Any

from blogcrawl.extraction.classifiers import Classifier
from blogcrawl.extraction.model import DEFAULT_MODEL, Model, save_model
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.corpus import CorpusPage, parse_record
from blogcrawl.training.dataset import Dataset, IndexEntry
from blogcrawl.training.estimators.heuristic import fit_heuristic
from blogcrawl.training.estimators.page_type_classifier import FOLD_COUNT
from blogcrawl.training.estimators.page_type_model import fit_page_type_model
from blogcrawl.training.estimators.region import fit_region_model
from blogcrawl.training.estimators.region_samples import RegionExample
from blogcrawl.training.estimators.stacked import fit_stacked, fit_stacked_folds
from blogcrawl.training.estimators.svm import fit_svm
from blogcrawl.training.estimators.tbl import fit_tbl
from blogcrawl.training.example import Example
from blogcrawl.training.generated_blogs import build_generated_records
from blogcrawl.training.page_type_examples import LabelledDocument, PageExample, build_page_examples
from blogcrawl.training.tasks import TaskRunner

# Half of them, as in two-fold cross-validation, is one for each page type fold.
MIN_BLOG_COUNT = 2 * FOLD_COUNT
REGION_SAMPLE_SIZE = 24  # Posts of each blog.


@dataclass(frozen=True)
class Fit:
    """A fitted model, with the CPU time and the report's details of its node classifier."""

    model: Model
    seconds: float
    details: dict[str, Any] = field(default_factory=dict)


def count_complete_blogs(dataset: Dataset) -> int:
    """Return the number of whole blogs that have both labelled posts and pages that are not posts."""
    return sum(
        any(entry.is_labelled for entry in blog.entries)
        and any(entry.is_post is False for entry in blog.entries)
        for blog in dataset.group_blogs().values()
    )


def fit_models(
    training_sets: Sequence[tuple[Dataset, Mapping[str, TrainingConfig]]],
    cache_directory: Path,
    runner: TaskRunner,
) -> list[dict[str, Fit]]:
    """Return a fit for each named config of each training set. The first set must contain the others.

    If the first set has MIN_BLOG_COUNT complete blogs, the models of each set share a region model and a
    page type model that are fitted to that set. Otherwise they use the shipped ones.
    """
    dataset, first_configs = training_sets[0]
    fits_parts = count_complete_blogs(dataset) >= MIN_BLOG_COUNT
    seed = next(iter(first_configs.values())).seed
    # Both parts are fitted to the results of the default classifier, even if that was not requested.
    required_configs = {DEFAULT_MODEL: TrainingConfig(DEFAULT_MODEL, seed)} if fits_parts else {}
    tasks = {
        (index, name): (training_set, config, fits_parts and name == DEFAULT_MODEL)
        for index, (training_set, configs) in enumerate(training_sets)
        for name, config in {**required_configs, **configs}.items()
    }
    stage = "Fitting node classifiers" + " and the region model" * fits_parts
    fits = dict(zip(tasks, runner.run(stage, _fit_node_model, list(tasks.values())), strict=True))
    if fits_parts:
        default_models = [fits[index, DEFAULT_MODEL].model for index in range(len(training_sets))]
        save_model(default_models[0], model_path := cache_directory / "extraction.model")
        page_types = runner.run(
            "Fitting the page type model",
            fit_page_type_model,
            _build_page_type_arguments([each for each, _ in training_sets], model_path, seed, runner),
        )
        for (index, name), fit in fits.items():
            model = Model(fit.model.classifier, default_models[index].custom_region, page_types[index].model)
            fits[index, name] = replace(fit, model=model)
    return [{name: fits[index, name] for name in configs} for index, (_, configs) in enumerate(training_sets)]


def fit_classifier(examples: Sequence[Example], config: TrainingConfig) -> tuple[Classifier, dict[str, Any]]:
    """Return the node classifier that `config` describes, and its details for the report."""
    match config.classifier:
        case "heuristic":
            heuristic = fit_heuristic(examples, config)
            return heuristic, {"rules": str(heuristic).splitlines()}
        case "tbl":
            return fit_tbl(examples, config)
        case "svm":
            return fit_svm(examples, config)
        case _:
            return fit_stacked(examples, config.seed), {}


def _fit_node_model(dataset: Dataset, config: TrainingConfig, fits_region: bool) -> Fit:
    examples, start_time = dataset.load_examples(), process_time()
    if not fits_region:
        classifier, details = fit_classifier(examples, config)
        return Fit(Model(classifier), process_time() - start_time, details)
    stacked, held_out_classifiers = fit_stacked_folds(examples, config.seed)
    seconds = process_time() - start_time
    del examples  # Fitting the region model needs the memory.
    return Fit(Model(stacked, _fit_region(dataset, stacked, held_out_classifiers)), seconds)


def _fit_region(
    dataset: Dataset, classifier: Classifier, held_out_classifiers: Mapping[str, Classifier]
) -> RegionModel:
    def load_example(entry: IndexEntry) -> RegionExample:
        labelled = entry.load_page()
        assert labelled.labels is not None
        title, text = labelled.source.title, labelled.source.text or None
        site_classifier = held_out_classifiers.get(entry.site, classifier)
        return RegionExample.from_page(labelled.page, labelled.labels, title, text, site_classifier)

    posts = dataset.select(lambda entry: entry.is_labelled)
    samples = (
        sorted(blog.entries, key=lambda entry: entry.sample_index or 0)[:REGION_SAMPLE_SIZE]
        for blog in posts.group_blogs().values()
    )
    return fit_region_model(
        [load_example(entry) for entry in posts.entries if not entry.blog_url],
        [list(map(load_example, sample)) for sample in samples],
    )


def _build_page_type_arguments(
    datasets: Sequence[Dataset], model_path: Path, seed: int, runner: TaskRunner
) -> list[tuple[list[PageExample], int]]:
    """Return each dataset's page examples with `seed`. Extraction is slow, so each page is extracted once."""
    batches = datasets[0].split_batches()
    results = runner.run("Extracting pages", _extract_batch, [(batch, model_path) for batch in batches])
    examples = {
        entry.path: example if entry.blog_url else replace(example, site=entry.site)
        for batch, batch_examples in zip(batches, results, strict=True)
        for entry, example in zip(batch.entries, batch_examples, strict=True)
    }
    generated_pages = (parse_record(record, "", "") for record in build_generated_records())
    generated_examples = _extract_pages(generated_pages, model_path)
    return [
        ([*(examples[entry.path] for entry in dataset.entries), *generated_examples], seed)
        for dataset in datasets
    ]


def _extract_batch(batch: Dataset, model_path: Path) -> list[PageExample]:
    return _extract_pages((entry.load_page().source for entry in batch.entries), model_path)


def _extract_pages(pages: Iterator[CorpusPage], model_path: Path) -> list[PageExample]:
    documents = (LabelledDocument(page.document, page.is_post, page.blog_url) for page in pages)
    return list(build_page_examples(documents, str(model_path)))
