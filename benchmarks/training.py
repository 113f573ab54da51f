"""Compares the four node classifiers on the posts of unseen blogs, for the table in docs/training.md.

All of them use the shipped region model, so that only the node classifier differs.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.blog_corpus import write_corpus
from blogcrawl.extraction.classifiers import CLASSIFIERS
from blogcrawl.extraction.model import Model
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.cross_validation import assign_folds, evaluate_folds
from blogcrawl.training.dataset import Dataset, build_dataset
from blogcrawl.training.fitting import fit_classifier
from blogcrawl.training.metrics import summarize_pages
from blogcrawl.training.tasks import TaskRunner

FOLD_COUNT = 3


def compare_models(shared: Path, work_directory: Path) -> None:
    """Fit each classifier to the shared corpora and the saved blogs, and print its held-out scores."""
    from saved_blogs import load_blogs

    write_corpus(load_blogs(), blog_corpus_path := work_directory / "blogs.jsonl.zst")
    with TemporaryDirectory(dir=work_directory) as directory:
        dataset = build_dataset([shared / "corpora", blog_corpus_path], Path(directory), TaskRunner())
        print_held_out_scores(dataset, Path(directory), TaskRunner())


def print_held_out_scores(dataset: Dataset, directory: Path, runner: TaskRunner) -> None:
    """Cross-validate the classifiers, and print a table row for each, with its scores on blog posts."""
    folds, test_sets = assign_folds(dataset, FOLD_COUNT, seed=0), []
    for fold in range(FOLD_COUNT):
        training_set, test_set = dataset.split_fold(folds, fold)
        models = runner.run("Fitting", _fit_model, [(training_set, name) for name in CLASSIFIERS])
        test_sets.append(
            (test_set.select(lambda entry: entry.blog_url), {each.name: each for each in models})
        )
    print("| model | Junk F | Title F | Post F | text F1 | titles | perfect | posts |")
    for name, evaluation in evaluate_folds(test_sets, (), directory, runner).items():
        summary = summarize_pages(list(evaluation.pages.values()))
        values = [scores["f"] for scores in summary["classes"].values()]
        values += [summary[key] for key in ("text_f1", "titles_right", "perfect")]
        print(f"| `{name}` |", *(f"{value:.3f} |" for value in values), summary["pages"], "|")


def _fit_model(dataset: Dataset, name: str) -> Model:
    return Model(fit_classifier(dataset.load_examples(), TrainingConfig(name))[0])
