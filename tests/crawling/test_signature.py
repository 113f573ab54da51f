"""The content signature distinguishes an edit on the blog from a change in extraction."""

import pytest

from blogcrawl.extraction.selectors import Selectors
from blogcrawl.processing.change_detection import Change, build_post_record, detect_change
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import ExtractionConfig, extract_page
from blogcrawl.storage.database import open_database

A, B, C = "The first sentence is here.", "A second one follows it.", "The third ends the post."
ORIGINAL = f"<p>{A}</p><p>{B}</p><p>{C}</p>"


def extract_record(body, selector="main", extractor_key=None):
    html = f"<title>Walk</title><h1>Walk</h1><main>{body}</main>"
    config = ExtractionConfig("https://a.example/", selectors=Selectors("h1", selector))
    result = extract_page(Document("https://a.example/walk", "", html.encode()), config)
    return build_post_record(result.item, result.content, 1, extractor_key=extractor_key), result.content


@pytest.mark.parametrize(
    ("body", "selector", "expected"),
    [
        (f"<p>{A} {B}</p><p>{C}</p>", "main", Change.NONE),
        (f"<p>{A[:9]}</p><p>{A[9:]} {B} {C}</p>", "main", Change.NONE),
        (ORIGINAL, "main p:first-child", Change.NONE),
        (f"{ORIGINAL}<div>A new notice.</div>", "main p:not(:first-child)", Change.NONE),
        (f"<p>{A} {B}!</p><p>{C}</p>", "main", Change.TEXT),
        (ORIGINAL.replace("second", "secund"), "main", Change.TEXT),
        (f"<p>{A}</p><p>{C}</p>", "main", Change.TEXT),
        (f"<p>{B}</p><p>{A}</p><p>{C}</p>", "main", Change.TEXT),
        (f"{ORIGINAL}<p>{A}</p>", "main", Change.TEXT),
        (f"{ORIGINAL}<p>Seen 3 times.</p>", "main", Change.TEXT),
    ],
)
def test_detect_change_ignores_row_boundaries_and_selection(body, selector, expected):
    database = open_database(None)
    assert detect_change(database, extract_record(ORIGINAL)[0], *extract_record(body, selector)) == expected
    database.close()


def test_detect_change_finds_changed_indentation_only_with_the_same_extractor():
    database, (old, _) = open_database(None), extract_record("<pre>if a:\n  b\nc</pre>", extractor_key="1")
    for extractor_key, expected in (("1", Change.TEXT), ("2", Change.NONE)):
        new, content = extract_record("<pre>if a:\n  b\n  c</pre>", extractor_key=extractor_key)
        assert detect_change(database, old, new, content) == expected
    database.close()
