import json
import pickle

import blogcrawl
from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.page import Page
from blogcrawl.schema import ITEM_FIELDS

URL = "https://kiln.example/firing/"
PARAGRAPH = "<p>The kiln took all night to cool, so we sat outside and argued about glazes until dawn.</p>"
BODY = (
    f'{PARAGRAPH * 3}<p>We used <a href="/ash/">oak ash'
    f'</a> for the second coat.</p><img src="/pot.jpg">{PARAGRAPH}'
)
HTML = (
    '<title>Firing day</title><article><h1>Firing day</h1><p class="meta">By Ida Roos on 4 March 2021</p>'
    f'<div class="entry-content">{BODY}</div><footer><a rel="tag" href="/r">Raku</a> '
    '<a rel="tag" href="/g">Glazes</a></footer></article>'
)


def get_fields(post):
    return {spec.name: getattr(post, spec.name) for spec in ITEM_FIELDS if spec.is_extracted}


def test_pickled_post_gives_equal_json_fields():
    fields = get_fields(blogcrawl.extract(HTML, URL))
    restored_post = pickle.loads(pickle.dumps(blogcrawl.extract(HTML, URL)))
    assert json.loads(json.dumps(get_fields(restored_post))) == fields
    assert fields["tags"] == ["Glazes", "Raku"]
    assert fields["links"] == ["https://kiln.example/ash/"]
    assert fields["media"] == [fields["image"]] == ["https://kiln.example/pot.jpg"]


def test_entry_gives_same_fields_as_page():
    entry = SourceEntry("Firing day", BODY, "Ida Roos", "2021-03-04", tags=("Raku", "Glazes"))
    post = extract_post(Page(BODY, URL, entry, is_fragment=True), blogcrawl.load_model())
    ignored = {"confidence": None}
    assert get_fields(post) | ignored == get_fields(blogcrawl.extract(HTML, URL)) | ignored


def test_video_post_has_media():
    html = (
        "<title>Firing</title><article><h1>Firing</h1>"
        '<div class="entry-content"><iframe src="/v"></iframe></div></article>'
    )
    assert blogcrawl.extract(html, URL).media == ["https://kiln.example/v"]


def test_empty_page_has_empty_fields():
    names = [name for name, value in get_fields(blogcrawl.extract("")).items() if value]
    assert names == ["content_hash", "fingerprint"]
