"""One run of `scrapy train`: reads the corpora, fits and compares the models, and writes the results."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from blogcrawl.extraction.model import Model, save_model
from blogcrawl.extraction.page_type import model as page_type_model
from blogcrawl.extraction.regions import model as region_model
from blogcrawl.training.config import TrainingConfig, build_variants
from blogcrawl.training.cross_validation import Evaluation, assign_folds, evaluate_folds
from blogcrawl.training.dataset import Dataset, build_dataset
from blogcrawl.training.export import export_nodes
from blogcrawl.training.files import TrainingError
from blogcrawl.training.fitting import fit_models
from blogcrawl.training.report import Report
from blogcrawl.training.report.data import ModelResult, build_training_report
from blogcrawl.training.report.html import write_report
from blogcrawl.training.report.terminal import print_skipped_pages
from blogcrawl.training.tasks import TaskRunner


@dataclass(frozen=True)
class TrainingJob:
    """The arguments of a run. Each of `configs` is for another classifier, and all have the same seed."""

    corpus_paths: Sequence[Path]
    configs: Sequence[TrainingConfig]
    output_directory: Path
    fold_count: int = 5  # 0 skips cross-validation.
    includes_variants: bool = False
    export_formats: Collection[str] = ()
    process_count: int | None = None


def train_models(job: TrainingJob) -> Report:
    """Write the models and the report to `job.output_directory`. Raise TrainingError for invalid input."""
    runner = TaskRunner(job.process_count)
    with TemporaryDirectory(prefix="blogcrawl-") as directory:
        dataset = build_dataset(job.corpus_paths, Path(directory), runner)
        print_skipped_pages({entry.name: entry.skip_reason for entry in dataset.entries if entry.skip_reason})
        if not any(entry.has_example for entry in dataset.entries):
            names = ", ".join(map(str, job.corpus_paths))
            raise TrainingError(f"No post with labelled text was found in {names}.")
        folds = assign_folds(dataset, job.fold_count, job.configs[0].seed) if job.fold_count else {}
        export_nodes(job.export_formats, dataset, job.configs[0], folds, job.output_directory)
        results = _fit_and_evaluate(job, dataset, folds, Path(directory), runner)
        _save_models(
            {name: each.fit.model for name, each in results.items() if each.fit}, job.output_directory
        )
        report = build_training_report(results, dataset, folds)
    write_report(report, job.output_directory, "training.html")
    return report


def _fit_and_evaluate(
    job: TrainingJob, dataset: Dataset, folds: Mapping[str, int], cache_directory: Path, runner: TaskRunner
) -> dict[str, ModelResult]:
    configs = {config.classifier: config for config in job.configs}
    fold_configs = configs.copy()
    for config in job.configs if job.includes_variants else ():
        fold_configs |= build_variants(config)
    splits = [dataset.split_fold(folds, fold) for fold in range(job.fold_count)]
    training_sets = [(dataset, configs), *((training_set, fold_configs) for training_set, _ in splits)]
    final_fits, *fold_fits = fit_models(training_sets, cache_directory, runner)
    test_sets = [
        (test_set, {name: fit.model for name, fit in fits.items()})
        for (_, test_set), fits in zip(splits, fold_fits, strict=True)
    ]
    evaluations = evaluate_folds(test_sets, configs, cache_directory, runner) if test_sets else {}
    return {
        name: ModelResult(
            config,
            final_fits.get(name),
            [fits[name] for fits in fold_fits],
            evaluations.get(name, Evaluation()),
        )
        for name, config in fold_configs.items()
    }


def _save_models(models: Mapping[str, Model], directory: Path) -> None:
    """Write each model with its fitted parts, and also write those parts as the files that ship."""
    for name, model in models.items():
        save_model(model, directory / f"{name}.model")
    if model.custom_region:
        region_model.save_region_model(model.region, directory / region_model.SHIPPED_FILE_NAME)
    if model.custom_page_type:
        page_type_model.save_page_type_model(model.page_type, directory / page_type_model.SHIPPED_FILE_NAME)
