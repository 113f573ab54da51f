"""Finds copies in linear time: MinHash bands propose candidates, and an exact comparison decides."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash

from blogcrawl.corpus.records import Record
from blogcrawl.corpus.similarity import (
    SHINGLE_LENGTH,
    PostFeatures,
    compare_posts,
    compute_shingles,
    fold_text,
)

# Texts with a Jaccard similarity of 0.65 share one of 32 bands of 4 slots with a probability of 0.998.
TEXT_BAND_COUNT = 32
SLOTS_PER_BAND = 4
SLOT_COUNT = TEXT_BAND_COUNT * SLOTS_PER_BAND
# A footer can be longer than a short post, so posts with the same title need to share only one slot.
TITLE_BAND_COUNT = 8
# Two more bands have the title with the first shingle, and the title with the date and the whole text.
# The last one finds exact copies however full the other buckets are.
BAND_COUNT = TEXT_BAND_COUNT + TITLE_BAND_COUNT + 2
# Three standard errors below a similarity of 0.5. A candidate with another title must reach it.
MIN_EQUAL_SLOT_COUNT = 47
# These limits keep the time linear when thousands of distinct posts share a passage, and so a bucket.
MAX_BUCKET_DEPTH = 4
MAX_COMPARISON_COUNT = 4

_SEED = 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH_BYTE_COUNT = 100_000


class Duplicate(NamedTuple):
    position: int
    original_position: int
    similarity: float


class _FoldedPost(NamedTuple):
    position: int
    text: bytes
    title: bytes
    published: bytes


class MinHashIndex:
    """The locality-sensitive hashes of a sequence of records, in about 500 bytes for each.

    rensa computes the signatures. Its own index is not used, because it has no per-bucket limit.
    """

    def __init__(self, records: Iterable[Record], priorities: Sequence[float]) -> None:
        """`priorities` has a value for each record. Among copies, the one with the lowest is the original."""
        self._order = np.argsort(priorities, kind="stable")
        self._signatures = np.zeros((len(priorities), SLOT_COUNT), np.uint8)  # The low byte of each slot.
        # Initially unique band keys, which a record without text retains.
        self._links = np.repeat(np.arange(len(priorities), dtype=np.int64)[:, None], BAND_COUNT, axis=1)
        for batch in _fold_in_batches(records):
            positions = [post.position for post in batch]
            signatures = _compute_signatures(batch)
            self._signatures[positions] = signatures.astype(np.uint8)
            self._links[positions] = _compute_band_keys(batch, signatures)
        for band in range(BAND_COUNT):
            self._link_buckets(band)

    def find_duplicates(
        self, read_record: Callable[[int], Record], track: Callable[[list[int]], Iterable[int]] = iter
    ) -> list[Duplicate]:
        """Return each record that is a copy of another. `track` wraps the positions that are examined.

        A record is compared with originals only, so a chain of small edits does not join unrelated posts.
        """

        @lru_cache(maxsize=16)
        def load_features(position: int) -> PostFeatures:
            return PostFeatures.from_record(read_record(position))

        originals = np.arange(len(self._order))
        duplicates = []
        for position in track(self._order[self._links.max(axis=1)[self._order] >= 0].tolist()):
            for candidate in self._find_candidates(position, originals):
                similarity = compare_posts(load_features(candidate), load_features(position))
                if similarity is not None:
                    originals[position] = candidate
                    duplicates.append(Duplicate(position, candidate, similarity))
                    break
        return duplicates

    def _link_buckets(self, band: int) -> None:
        """Replace each key with the position of the previous record, by priority, that has it, or -1."""
        keys = self._links[self._order, band]
        permutation = np.argsort(keys, kind="stable")
        keys, positions = keys[permutation], self._order[permutation]
        self._links[positions[:1], band] = -1
        self._links[positions[1:], band] = np.where(keys[1:] == keys[:-1], positions[:-1], -1)

    def _find_candidates(self, position: int, originals: NDArray[np.intp]) -> list[int]:
        """Return the most probable originals of the records that share a bucket with `position`."""
        bands = np.flatnonzero(self._links[position] >= 0)
        neighbors = self._links[position, bands]
        steps: list[tuple[NDArray[np.intp], NDArray[np.int64]]] = []
        while len(bands) and len(steps) < MAX_BUCKET_DEPTH:
            steps.append((bands, neighbors))
            neighbors = self._links[neighbors, bands]
            bands, neighbors = bands[neighbors >= 0], neighbors[neighbors >= 0]
        bands, neighbors = np.concatenate(steps, axis=1)
        candidates = originals[neighbors]
        scores = (self._signatures[candidates] == self._signatures[position]).sum(axis=1)
        # A similar text counts as much as an equal title, or a common title would hide the original.
        scores += SLOT_COUNT * (scores >= MIN_EQUAL_SLOT_COUNT)
        scores += SLOT_COUNT * (bands >= TEXT_BAND_COUNT) + SLOT_COUNT * (bands == BAND_COUNT - 1)
        ranking = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= MIN_EQUAL_SLOT_COUNT)]
        return list(dict.fromkeys(candidates[ranking].tolist()))[:MAX_COMPARISON_COUNT]


def _fold_in_batches(records: Iterable[Record]) -> Iterator[list[_FoldedPost]]:
    """Omits records without text. A batch is small enough for its shingles to stay in the CPU cache."""
    batch, byte_count = [], 0
    for position, record in enumerate(records):
        if text := fold_text(record["text"]):
            published = (record["published"] or "").encode()
            batch.append(_FoldedPost(position, text, fold_text(record["title"]), published))
            byte_count += len(text) + SLOT_COUNT
        if byte_count > _BATCH_BYTE_COUNT:
            yield batch
            batch, byte_count = [], 0
    if batch:
        yield batch


def _compute_signatures(batch: list[_FoldedPost]) -> NDArray[np.uint64]:
    """Return 32-bit values in an array of shape (len(batch), SLOT_COUNT)."""
    shingles = [compute_shingles(post.text) for post in batch]
    row_offsets = np.cumsum([0, *map(len, shingles)], dtype=np.uint64)
    matrix = RMinHash.digest_matrix_from_flat_token_hashes(
        np.concatenate(shingles), row_offsets, SLOT_COUNT, _SEED
    )
    return np.array(matrix.to_rows(), np.uint64)


def _compute_band_keys(batch: list[_FoldedPost], signatures: NDArray[np.uint64]) -> NDArray[np.int64]:
    """Return an array of shape (len(batch), BAND_COUNT). Similar posts have equal values in a column."""
    text_keys = np.zeros((len(batch), TEXT_BAND_COUNT), np.uint64)
    for slots in np.split(signatures, SLOTS_PER_BAND, axis=1):
        text_keys = (text_keys + slots) * _MULTIPLIER
    title_hashes = np.array([[zlib.crc32(post.title) << 32] for post in batch], np.uint64)
    exact_hashes = np.array(
        [[zlib.crc32(post.text[:SHINGLE_LENGTH]), zlib.crc32(post.published + post.text)] for post in batch],
        np.uint64,
    )
    title_keys = np.hstack((signatures[:, :TITLE_BAND_COUNT], exact_hashes)) | title_hashes
    return np.hstack((text_keys, title_keys)).view(np.int64)
