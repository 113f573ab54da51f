"""Posts whose text is only in a page's scripts."""

import json

import pytest
from layouts import build_sentence

from blogcrawl import extract

TITLE = "A walk to the mill"
PARAGRAPHS = [build_sentence(seed) for seed in range(3)]
TEXT = "\n\n".join(PARAGRAPHS)
HTML = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
POST = {"title": TITLE, "date": "2024-03-09", "contentHtml": HTML}
OTHER_POST = {"title": "The way back", "contentHtml": f"<p>{build_sentence('other', 300)}</p>"}
RICH_TEXT = [{"children": [{"text": text[:9]}, {"text": text[9:]}]} for text in PARAGRAPHS]
FRONT_MATTER_POST = {"html": HTML, "frontmatter": {"title": TITLE}}
TEXT_RECORD = (
    f"2:T{len(HTML):x},{HTML}"
    + f"0:{json.dumps(['$', '$L1', None, {'post': POST | {'contentHtml': '$2'}}])}\n"
)
ELEMENTS = [["$", "p", None, {"children": text}] for text in PARAGRAPHS]
ARTICLE = ["$", "article", None, {"children": [["$", "h1", None, {"children": TITLE}], "$L1"]}]
ELEMENT_RECORDS = f"0:{json.dumps(ARTICLE)}\n1:{json.dumps(ELEMENTS)}\n"
JSON_LD = {"@type": "BlogPosting", "headline": TITLE, "articleBody": TEXT}


def build_json_script(value, content_type="application/json"):
    return f'<script type="{content_type}">{json.dumps(value)}</script>'


def build_chunk_scripts(payload):
    chunks = (payload[:50], payload[50:])
    return "".join(f"<script>self.chunks.push({json.dumps([1, chunk])})</script>" for chunk in chunks)


def extract_shell(script, title=TITLE, body=""):
    html = (
        f'<title>{title} | Towpath</title><nav><a href="/">Home</a></nav><div id="app">{body}</div>{script}'
    )
    return extract(html, "https://towpath.example/2024/03/mill/")


SCRIPTS = {
    "JSON-LD": build_json_script({"@graph": [JSON_LD]}, "application/ld+json"),
    "page properties": build_json_script({"props": {"pageProps": {"post": POST, "next": OTHER_POST}}}),
    "Markdown": build_json_script({"title": TITLE, "body": TEXT.replace(" the ", " **the** ")}),
    "front matter": f"<script>window.pageData={json.dumps(FRONT_MATTER_POST)};</script>",
    "flattened": build_json_script([{"title": 1, "content": 2}, TITLE, HTML]),
    "object literal": f"<script>window.S=(function(a){{return {{id:a,title:{json.dumps(TITLE)},"
    f"body:{json.dumps(HTML)}}}}}(1))</script>",
    "streamed text": build_chunk_scripts(TEXT_RECORD),
    "streamed elements": build_chunk_scripts(ELEMENT_RECORDS),
    "JSON.parse": f"<script>state = JSON.parse({json.dumps(json.dumps(POST))})</script>",
    "attribute": f"<div data-page='{json.dumps({'props': {'post': POST}})}'></div>",
    "text property": build_json_script({"post": {"title": TITLE, "text": TEXT}}),
    "rich text": build_json_script({"title": TITLE, "body": RICH_TEXT}),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_shell_with_embedded_post_gives_the_post(name):
    post = extract_shell(SCRIPTS[name])
    assert (post.title, post.text, post.is_post) == (TITLE, TEXT, True)


def test_shell_with_visible_heading_gives_the_title_once():
    post = extract_shell(SCRIPTS["page properties"], body=f"<h1>{TITLE}</h1>")
    assert (post.title, post.text, post.published) == (TITLE, TEXT, "2024-03-09")


def test_visible_post_is_not_repeated():
    body = f"<h1>{TITLE}</h1><div>{'<br><br>'.join(PARAGRAPHS)}</div>"
    assert extract_shell(SCRIPTS["JSON-LD"], body=body).text == TEXT


def test_listing_that_embeds_several_posts_gives_none_of_them():
    post = extract_shell(build_json_script({"posts": [POST, OTHER_POST]}), title="Archive")
    assert (post.text, post.is_post) == ("", False)


def test_body_that_is_marked_as_paid_is_not_read():
    assert extract_shell(build_json_script(JSON_LD | {"isAccessibleForFree": False})).text == ""
