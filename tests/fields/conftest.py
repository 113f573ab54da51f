import json

import numpy as np
import pytest

from blogcrawl.extraction.page import Page

PARAGRAPH = (
    "The kiln took all night to cool, so we sat outside and argued about glazes until the birds started."
)


@pytest.fixture
def build_region():
    """Return a function that puts markup around a fixed post, and returns (page, title_row, body_rows)."""

    def build_page(
        head="", above="", byline="", body="", below="", outside="", url=None, json_ld=None, **arguments
    ):
        if json_ld:
            head += f'<script type="application/ld+json">{json.dumps(json_ld)}</script>'
        page = Page(
            f"<html><head>{head}</head><body>{above}<article class='has-comments'><h1>Firing day</h1>{byline}"
            f"<div id='body'>{body}<p>{PARAGRAPH}</p></div>{below}</article>{outside}</body></html>",
            url,
            **arguments,
        )
        table = page.table
        is_in_body = table.mask_subtrees(table.class_names.index("#body "))
        return page, table.texts.index("Firing day"), np.flatnonzero(is_in_body & table.has_content)

    return build_page


@pytest.fixture
def build_body(build_region):
    """Like `build_region`, but the function returns (page, body_rows), and the page has a URL."""

    def build_page(url="https://kiln.example/2021/firing/", **parts):
        page, _, body_rows = build_region(url=url, **parts)
        return page, body_rows

    return build_page
