"""`scrapy train`: fits and compares models on annotated pages."""

import re
import shlex
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, override

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from blogcrawl.commands._base import BaseCommandMixin, validate_name
from blogcrawl.exit_codes import ExitCode
from blogcrawl.extraction.classifiers import CLASSIFIERS
from blogcrawl.extraction.model import ModelError, load_model
from blogcrawl.storage.files import make_writable_directory

if TYPE_CHECKING:
    from blogcrawl.training.config import TrainingConfig

EXPORT_FORMATS = ("libsvm", "fntbl", "csv")
SIGINT_EXIT_CODE = 128 + signal.SIGINT
# Each option with its choices, of which the first is the default, and its help text.
_CHOICE_OPTIONS = (
    ("--features", ["full", "basic"], "basic selects twelve simple features"),
    ("--tbl-start", ["heuristic", "junk"], "the source of TBL's initial labels"),
    ("--tbl-bins", ["fine", "coarse"], "fine bins are learned"),
    ("--tbl-neighbours", ["yes", "no"], "use rule templates on the neighbours' labels"),
    ("--svm-scaling", ["unit", "signed"], "scale inputs to [0,1] or to [-1,1]"),
    ("--svm-heuristic", ["yes", "no"], "use the heuristic's label as a feature"),
)


class Command(BaseCommandMixin, ScrapyCommand):
    """Imports `blogcrawl.training` only when it runs, because scikit-learn is slow to import."""

    requires_crawler_process = False

    @override
    def syntax(self) -> str:
        return "[CORPUS ...] [options]"

    @override
    def short_desc(self) -> str:
        return "Fit and compare models on annotated pages"

    @override
    def long_desc(self) -> str:
        return (
            "Cross-validate the models, fit them to all pages, and write DIR/NAME.model, DIR/report.json and"
            " DIR/report.html. A CORPUS is a JSON Lines file of html, title and text, a directory of such"
            " files, or a directory of NAME.html, NAME.title and NAME.post. The default is a small bundled"
            " corpus."
        )

    @override
    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add_option = parser.add_argument
        add_option("--out", type=Path, default="output/models", metavar="DIR", help="default %(default)s")
        add_option("--model", action="append", metavar="NAMES", help=f"default {','.join(CLASSIFIERS)}")
        add_option(
            "--base", metavar="MODEL", help="correct this model (name or file) for the annotated blogs"
        )
        add_option(
            "--variants", action="store_true", help="also cross-validate each model with one option changed"
        )
        export_help = f"also write the nodes as {','.join(EXPORT_FORMATS)}"
        add_option("--export", action="append", metavar="FORMATS", help=export_help)
        add_option(
            "--tbl-setup", type=Path, metavar="FILE", help="your own thresholds and templates, as TOML"
        )
        for option, minimum, default, help_text in (
            ("--folds", 0, 5, "0 skips cross-validation (default %(default)s)"),
            ("--seed", 0, 0, "default %(default)s"),
            ("--jobs", 1, None, "processes (default one for each core and 3 GB of memory)"),
            ("--svm-rows", 10, 8000, "nodes to sample for the SVM (default %(default)s)"),
        ):
            add_option(
                option, type=partial(_parse_integer, minimum), default=default, metavar="N", help=help_text
            )
        for option, choices, help_text in _CHOICE_OPTIONS:
            # No colon: ScrapyHelpFormatter formats a wrapped line that ends in one as a heading.
            help_text += " (default %(default)s)"
            add_option(option, type=str.lower, choices=choices, default=choices[0], help=help_text)
        parser.suggest_on_error = True

    @override
    def run(self, args: list[str], opts: Namespace) -> None:
        from blogcrawl.training.files import TrainingError

        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Ends the workers and deletes the cache.
        corpus_paths, output_directory = [Path(arg).expanduser() for arg in args], opts.out.expanduser()
        try:
            (_run_correction if opts.base else _run_training)(corpus_paths, output_directory, opts)
        except (TrainingError, ModelError) as error:
            self._report_failure(str(error), ExitCode.NOT_STARTED)
        except OSError as error:
            message = f"Cannot write {error.filename or 'the results'}: {error.strerror}."
            self._report_failure(message, ExitCode.NOT_STARTED)
        except BrokenExecutor, MemoryError:
            message = "Training ran out of memory, or a worker was killed. Try --jobs 1."
            self._report_failure(message, ExitCode.FAILED)
        except KeyboardInterrupt:
            self._report_failure("Interrupted.", SIGINT_EXIT_CODE)

    def _report_failure(self, message: str, exit_code: int) -> None:
        print(message, file=sys.stderr)
        self.exitcode = exit_code


def _run_training(corpus_paths: list[Path], output_directory: Path, options: Namespace) -> None:
    from blogcrawl.training.corpus import BUNDLED_CORPUS
    from blogcrawl.training.report.terminal import print_training_report
    from blogcrawl.training.run import TrainingJob, train_models

    configs, export_formats = _build_configs(options), _parse_names("format", options.export, EXPORT_FORMATS)
    if options.folds == 1:
        raise UsageError("--folds must be 2 or more, or 0 to skip cross-validation.", print_help=False)
    if not options.folds and (options.variants or "fntbl" in export_formats):
        raise UsageError("--variants and --export fntbl need folds: omit --folds 0.", print_help=False)
    if not corpus_paths:
        print("No corpus was named, so these models learn from a few bundled pages and are only an example.")
    make_writable_directory(output_directory)
    job = TrainingJob(
        corpus_paths or [BUNDLED_CORPUS],
        configs,
        output_directory,
        options.folds,
        options.variants,
        export_formats,
        options.jobs,
    )
    print_training_report(report := train_models(job))
    _print_model_usage(output_directory / f"{report['best_model'] or configs[-1].classifier}.model")


def _run_correction(corpus_paths: list[Path], output_directory: Path, options: Namespace) -> None:
    from blogcrawl.training.corrections.run import correct_base_model
    from blogcrawl.training.report.terminal import print_correction_report

    if not corpus_paths or options.model or options.variants or options.export or options.tbl_setup:
        raise UsageError(
            "--base takes annotated pages and --out, and no option for fitting.", print_help=False
        )
    if re.fullmatch(r"\w+", options.base) and not Path(options.base).exists():
        validate_name("model", options.base.lower(), CLASSIFIERS)
    base = load_model(options.base)
    make_writable_directory(output_directory)
    print_correction_report(correct_base_model(base, corpus_paths, output_directory))
    _print_model_usage(output_directory / f"{base.name}.model")


def _print_model_usage(model_path: Path) -> None:
    print(f"Wrote {model_path} and {model_path.with_name('report.html')}.")
    print(f"To use the model: blogcrawl crawl blogs -s {shlex.quote(f'BLOGCRAWL_MODEL={model_path}')}")


def _build_configs(options: Namespace) -> list[TrainingConfig]:
    from blogcrawl.training.config import TrainingConfig
    from blogcrawl.training.tbl_setup import read_tbl_setup

    config = TrainingConfig(
        classifier="tbl",
        seed=options.seed,
        uses_basic_features=options.features == "basic",
        tbl_uses_heuristic=options.tbl_start == "heuristic",
        tbl_uses_fine_bins=options.tbl_bins == "fine",
        tbl_uses_neighbours=options.tbl_neighbours == "yes",
        svm_uses_heuristic=options.svm_heuristic == "yes",
        svm_min_input=0 if options.svm_scaling == "unit" else -1,
        svm_sample_size=options.svm_rows,
    )
    if options.tbl_setup:
        templates, thresholds = read_tbl_setup(options.tbl_setup.expanduser(), config.feature_names)
        config = replace(config, tbl_templates=templates, tbl_thresholds=thresholds)
    names = _parse_names("model", options.model, CLASSIFIERS) or CLASSIFIERS
    return [replace(config, classifier=name) for name in names]


def _parse_names(kind: str, values: list[str] | None, valid_names: Collection[str]) -> list[str]:
    """Return the names in `values`, which commas or spaces separate, in the order of `valid_names`."""
    words = " ".join(values or []).lower().replace(",", " ").split()
    names = {validate_name(kind, word, valid_names) for word in words}
    return [name for name in valid_names if name in names]


def _parse_integer(minimum: int, text: str) -> int:
    if not text.isdecimal() or not minimum <= int(text) < 2**31:
        raise ArgumentTypeError(f"{text!r} is not an integer of at least {minimum}")
    return int(text)
