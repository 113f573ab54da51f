"""A 64-bit SimHash, which differs in few bits between nearly equal texts.

Users store and compare fingerprints across releases, so the result for a text must never change.
docs/deduplication.md defines it.
"""

import numpy as np
from numpy.typing import NDArray
from turbohtml.detect import normalize

type HashArray = NDArray[np.uint64]

WINDOW_LENGTH = 8  # In characters, so that scripts without spaces need no special case.
MULTIPLIER = 0x100000001B3

# Whitespace and punctuation. The ranges are fixed, because Unicode's categories grow with each version.
IGNORED_RANGES = [(0, 0x2F), (0x3A, 0x60), (0x7B, 0xBF), (0x2000, 0x206F), (0x3000, 0x3004), (0x3008, 0x3020)]
_IS_KEPT = np.ones(0x3022, dtype=bool)  # The last element represents every higher code point.
for first, last in IGNORED_RANGES:
    _IS_KEPT[first : last + 1] = False
_IGNORED_ASCII = bytes(np.flatnonzero(~_IS_KEPT[:128]).tolist())

_MAX_BYTE = 255
_CHUNK_LENGTH = 16 * _MAX_BYTE  # The bits of this many hashes fit in the processor's cache.


def compute_fingerprint(text: str) -> str:
    """Return 16 hexadecimal digits, which are all zero if `text` has only whitespace and punctuation."""
    hashes = _hash_windows(_get_code_points(text))
    hashes.sort()
    is_duplicate = hashes[1:] == hashes[:-1]
    hashes[1:][is_duplicate] = 0
    is_majority = 2 * _count_set_bits(hashes) > len(hashes) - np.count_nonzero(is_duplicate)
    return np.packbits(is_majority[::-1]).tobytes().hex()


def _get_code_points(text: str) -> HashArray:
    """Return the normalised text without ignored characters, padded with zeros to one window."""
    folded = normalize("NFKC", text).casefold()  # Three times as fast as `unicodedata.normalize`.
    # Deleting ASCII bytes from UTF-8 is much faster than masking the array.
    folded = (
        folded.encode(errors="surrogatepass").translate(None, _IGNORED_ASCII).decode(errors="surrogatepass")
    )
    code_points = np.frombuffer(folded.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    if not folded.isascii():
        code_points = code_points[_IS_KEPT.take(code_points, mode="clip")]
    padded = np.zeros(max(len(code_points), WINDOW_LENGTH), dtype=np.uint64)
    padded[: len(code_points)] = code_points
    return padded


def _hash_windows(hashes: HashArray) -> HashArray:
    """Return the polynomial hash of each window of code points, mixed by SplitMix64's finaliser."""
    for length in (1, 2, 4):  # Each step joins adjacent windows of this length.
        hashes = hashes[:-length] * np.uint64(MULTIPLIER**length % 2**64) + hashes[length:]
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes ^= hashes >> shift
        hashes *= np.uint64(factor)
    hashes ^= hashes >> 31
    return hashes


def _count_set_bits(hashes: HashArray) -> NDArray[np.int64]:
    """Return, for each bit from the least significant, the number of `hashes` in which it is set."""
    padded = np.zeros(-(-len(hashes) // _MAX_BYTE) * _MAX_BYTE, dtype="<u8")
    padded[: len(hashes)] = hashes
    counts = np.zeros(64, np.int64)
    for start in range(0, len(padded), _CHUNK_LENGTH):
        bits = np.unpackbits(padded[start : start + _CHUNK_LENGTH].view(np.uint8), bitorder="little")
        # Each byte counts one bit position over 255 hashes, so that one addition advances eight counters.
        sums = bits.view(np.uint64).reshape(_MAX_BYTE, -1).sum(axis=0)
        counts += sums.view(np.uint8).reshape(-1, 64).sum(axis=0, dtype=np.int64)
    return counts
