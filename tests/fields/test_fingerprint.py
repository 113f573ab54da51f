import random
import unicodedata

import pytest

from blogcrawl.extraction.fields.fingerprint import compute_fingerprint

# Users store fingerprints, so these values must never change.
EXPECTED_FINGERPRINTS = {
    "": "0000000000000000",
    "Kiln": "3abe4804c1117edd",
    "The kiln took all night to cool.": "40b00425d41a945c",
    "Печь остывала всю ночь.": "632bc140bb1605ca",
    "窑炉花了一整夜才冷却。": "978826810df2c4d2",
    "Große Öfen 🔥 again and again and again": "b86d16f7e45682bc",
}


def compute_reference_fingerprint(text):
    ignored = [(0, 0x2F), (0x3A, 0x60), (0x7B, 0xBF), (0x2000, 0x206F), (0x3000, 0x3004), (0x3008, 0x3020)]
    points = map(ord, unicodedata.normalize("NFKC", text).casefold())
    points = [point for point in points if not any(low <= point <= high for low, high in ignored)]
    points += [0] * (8 - len(points))
    hashes = set()
    for start in range(len(points) - 7):
        h = (
            sum(point * 0x100000001B3 ** (7 - index) for index, point in enumerate(points[start : start + 8]))
            % 2**64
        )
        h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        h = (h ^ h >> 27) * 0x94D049BB133111EB % 2**64
        hashes.add(h ^ h >> 31)
    return f"{sum(1 << bit for bit in range(64) if 2 * sum(h >> bit & 1 for h in hashes) > len(hashes)):016x}"


def count_differing_bits(first, second):
    return (int(compute_fingerprint(first), 16) ^ int(compute_fingerprint(second), 16)).bit_count()


@pytest.mark.parametrize("text", EXPECTED_FINGERPRINTS)
def test_fingerprint_matches_stored_values_and_definition(text):
    assert compute_fingerprint(text) == compute_reference_fingerprint(text) == EXPECTED_FINGERPRINTS[text]


def test_fingerprint_ignores_case_spacing_and_punctuation():
    assert compute_fingerprint("It's a ﬁne kiln - really.") == compute_fingerprint(
        "IT’S A FINE\n\nKILN — really"
    )


@pytest.mark.parametrize("letters", ["etaoinshr  ", "оеаинтсрв  ", "的一是不了人我在有他"])
def test_fingerprint_distance_is_small_only_for_similar_texts(letters):
    generator = random.Random(1)
    text, other = ("".join(generator.choices(letters, k=3000)) for _ in range(2))
    assert count_differing_bits(text, text[:1500] + other[:30] + text[1500:]) <= 6
    assert compute_fingerprint(text) == compute_reference_fingerprint(text)
    assert count_differing_bits(text, other) >= 18
