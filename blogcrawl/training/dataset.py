"""Caches the labelled pages of the corpora in a directory, so that a task loads only those it needs."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from compression import zstd
from dataclasses import dataclass, replace
from itertools import batched, groupby
from pathlib import Path
from typing import Any

from blogcrawl.processing.sampling import order_candidates
from blogcrawl.processing.tasks import parse_document
from blogcrawl.training.corpus import CorpusPage, read_corpora
from blogcrawl.training.example import Example
from blogcrawl.training.labelling import LabelledPage, label_page
from blogcrawl.training.sites import SiteEvidence, assign_sites, collect_site_evidence
from blogcrawl.training.tasks import TaskRunner

# The posts of a blog resemble each other, so only a sample gets labels, and half of it becomes examples.
BLOG_SAMPLE_SIZE = 32
BATCH_SIZE = 100  # Single pages for one task.
MAX_BLOG_BATCH_SIZE = 5000  # Each batch of a blog gets a sample of its own.


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """The metadata of a cached page, which is available without loading it."""

    path: Path
    name: str
    corpus: str
    site: str
    blog_url: str | None
    sample_index: int | None  # The position of a post in its blog's sample.
    is_post: bool | None
    is_labelled: bool
    has_example: bool
    skip_reason: str | None

    def load_page(self) -> LabelledPage:
        """Return the page, which is parsed again on demand."""
        page: LabelledPage = _read_pickle(self.path)
        return page

    def load_example(self) -> Example:
        """Return the input of the node classifiers. `has_example` must be true."""
        example: Example = _read_pickle(self.path.with_suffix(".example"))
        return replace(example, site=self.site)


@dataclass(frozen=True)
class Dataset:
    """An index of cached pages, in corpus order. It is cheap to send to another process."""

    entries: Sequence[IndexEntry]

    def select(self, predicate: Callable[[IndexEntry], object]) -> Dataset:
        """Return the pages whose entries satisfy `predicate`."""
        return Dataset(list(filter(predicate, self.entries)))

    def split_fold(self, folds: Mapping[str, int], fold: int) -> tuple[Dataset, Dataset]:
        """Return the training set and the test set of `fold`, given the fold of each site."""
        return (
            self.select(lambda entry: folds[entry.site] != fold),
            self.select(lambda entry: folds[entry.site] == fold),
        )

    def group_blogs(self) -> dict[str, Dataset]:
        """Return the pages of each whole blog, by the blog's URL."""
        blogs = defaultdict(list)
        for entry in self.entries:
            if entry.blog_url:
                blogs[entry.blog_url].append(entry)
        return {blog_url: Dataset(entries) for blog_url, entries in blogs.items()}

    def split_batches(self) -> list[Dataset]:
        """Return each whole blog, and then the single pages in batches of BATCH_SIZE."""
        single_pages = (entry for entry in self.entries if not entry.blog_url)
        return [*self.group_blogs().values(), *map(Dataset, batched(single_pages, BATCH_SIZE, strict=False))]

    def load_examples(self) -> list[Example]:
        """Return the examples that the node classifiers are fitted to."""
        return [entry.load_example() for entry in self.entries if entry.has_example]


def build_dataset(corpus_paths: Sequence[Path], cache_directory: Path, runner: TaskRunner) -> Dataset:
    """Read and label the corpora, and cache their pages. Raise TrainingError if a corpus is invalid."""
    batches = enumerate(_iter_batches(read_corpora(corpus_paths)))
    arguments = ((pages, cache_directory / str(index)) for index, pages in batches)
    results = [result for batch in runner.run("Reading pages", _cache_batch, arguments) for result in batch]
    sites = assign_sites([evidence for _, evidence in results])
    return Dataset([replace(entry, site=site) for (entry, _), site in zip(results, sites, strict=True)])


def _iter_batches(pages: Iterable[CorpusPage]) -> Iterator[tuple[CorpusPage, ...]]:
    for blog_url, group in groupby(pages, lambda page: page.blog_url):
        yield from batched(group, MAX_BLOG_BATCH_SIZE if blog_url else BATCH_SIZE, strict=False)


def _cache_batch(sources: Sequence[CorpusPage], directory: Path) -> list[tuple[IndexEntry, SiteEvidence]]:
    directory.mkdir()
    posts = order_candidates([source.document for source in sources if source.blog_url and source.is_post])
    sample_indexes = {id(document): index for index, document in enumerate(posts[:BLOG_SAMPLE_SIZE])}
    return [
        _cache_page(source, sample_indexes.get(id(source.document)), directory / str(index))
        for index, source in enumerate(sources)
    ]


def _cache_page(source: CorpusPage, sample_index: int | None, path: Path) -> tuple[IndexEntry, SiteEvidence]:
    if source.blog_url and sample_index is None:
        labelled = LabelledPage(source, parse_document(source.document))
    else:
        labelled = label_page(source)
    _write_pickle(path, labelled)
    is_labelled = labelled.labels is not None
    if has_example := is_labelled and (sample_index or 0) % 2 == 0:
        _write_pickle(path.with_suffix(".example"), labelled.build_example(site=""))
    entry = IndexEntry(
        path=path,
        name=source.name,
        corpus=source.corpus,
        site="",
        blog_url=source.blog_url,
        sample_index=sample_index,
        is_post=labelled.source.is_post,
        is_labelled=is_labelled,
        has_example=has_example,
        skip_reason=labelled.skip_reason,
    )
    return entry, collect_site_evidence(labelled.page, source.blog_url)


def _write_pickle(path: Path, value: object) -> None:
    path.write_bytes(zstd.compress(pickle.dumps(value), level=1))


def _read_pickle(path: Path) -> Any:
    return pickle.loads(zstd.decompress(path.read_bytes()))
