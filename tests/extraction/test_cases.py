"""Small pages, each rebuilt from a kind of fault that was reported against other extractors."""

import json
from pathlib import Path

import pytest

from blogcrawl import extract

DIRECTORY = Path(__file__).parents[1] / "cases"
CASES = json.loads((DIRECTORY / "expected.json").read_bytes())


@pytest.mark.parametrize("name", CASES)
def test_extract_gives_the_expected_fields(name):
    expected = CASES[name]
    post = extract((DIRECTORY / f"{name}.html").read_bytes(), expected["url"])
    for field in expected.keys() & {"is_post", "title", "author", "language"}:
        assert getattr(post, field) == expected[field]
    assert (post.published or "").startswith(expected.get("published", ""))
    assert [part for part in expected.get("text_has", []) if part not in post.text] == []
    assert [part for part in expected.get("text_lacks", []) if part in post.text] == []
    assert [part for part in expected.get("markdown_has", []) if part not in post.markdown] == []
