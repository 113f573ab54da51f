"""Reproduces the table of fingerprint distances in docs/deduplication.md."""

from statistics import fmean

from saved_blogs import load_blogs

from blogcrawl.extraction.fields.fingerprint import compute_fingerprint

MIN_TEXT_LENGTH = 1000


def measure_fingerprint_distances() -> None:
    """Print the share of posts that stay within each Hamming distance when their end is removed."""
    texts = [post["text"] for blog in load_blogs() for post in blog.posts.values()]
    texts = [text for text in texts if len(text) >= MIN_TEXT_LENGTH]
    print(len(texts), "posts")
    for removed_share in (0.01, 0.05, 0.1):
        distances = [_compute_distance(text, text[: int(len(text) * (1 - removed_share))]) for text in texts]
        shares = (f"{limit} bits {fmean(d <= limit for d in distances):.2f}" for limit in (3, 6, 8, 10))
        print(f"{removed_share:.0%} removed:", ", ".join(shares))


def _compute_distance(text: str, other_text: str) -> int:
    return (int(compute_fingerprint(text), 16) ^ int(compute_fingerprint(other_text), 16)).bit_count()
