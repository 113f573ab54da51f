"""`-a annotations=DIRECTORY` corrects a corpus, and later crawls keep the corrections."""

import shutil

import pytest
from blog_server import make_post
from labelling import build_annotation

from blogcrawl.training.annotations import write_annotation

APPLY = ("-a", "annotations=annotations")


@pytest.fixture
def annotate(tmp_path):
    def write_page_annotation(site, path, title=None, lines=()):
        (directory := tmp_path / "annotations").mkdir(exist_ok=True)
        html = (site.routes.get(path) or site.respond(path))[2]
        target = directory / f"{path.replace('/', '_')}.html"
        write_annotation(target, build_annotation(html, site.url + path, title, lines))

    return write_page_annotation


def read_latest(cli_runner, site=None):
    return {item["url"]: item for item in cli_runner.read_items(site)}


def drop_last_paragraph(annotate, site):
    for post in site.list_newest_posts()[:2]:
        annotate(site, post.path, post.title, post.paragraphs[:-1])


def assert_last_paragraphs_dropped(cli_runner, site):
    texts = {url: item["text"] for url, item in read_latest(cli_runner, site).items()}
    assert texts == {
        site.url + post.path: "\n\n".join(post.paragraphs[:-1]) for post in site.list_newest_posts()
    }


def test_annotations_revise_their_blog_once_and_later_crawls_keep_them(cli_runner, blog, annotate):
    site, other_site = sites = [blog(6), blog(6)]
    cli_runner.crawl(sites)
    drop_last_paragraph(annotate, site)
    cli_runner.crawl(sites, *APPLY)
    assert_last_paragraphs_dropped(cli_runner, site)
    assert (len(cli_runner.read_items(other_site)), other_site.requested_posts()) == (6, [])

    cli_runner.crawl(sites, *APPLY)
    assert (len(cli_runner.read_items(site)), site.requested_posts()) == (12, [])
    site.publish()
    cli_runner.crawl(sites, "-a", "full=true", "-s", "BLOGCRAWL_MODEL=heuristic")
    assert len(cli_runner.read_items(site)) == 13
    assert_last_paragraphs_dropped(cli_runner, site)
    cli_runner.crawl(sites, output=("-O", "posts.jsonl"))
    assert_last_paragraphs_dropped(cli_runner, site)


def test_deleted_annotations_are_reverted(cli_runner, blog, annotate, tmp_path):
    site = blog(4)
    drop_last_paragraph(annotate, site)
    cli_runner.crawl(site, *APPLY)
    assert_last_paragraphs_dropped(cli_runner, site)
    shutil.rmtree(tmp_path / "annotations")
    assert "is not a directory" in cli_runner.crawl(site, *APPLY, code=2).stderr
    (tmp_path / "annotations").mkdir()
    cli_runner.crawl(site, *APPLY)
    assert {item["text"] for item in read_latest(cli_runner).values()} == {
        post.text for post in site.list_newest_posts()
    }


def test_archived_pages_are_corrected_without_requests(cli_runner, blog, annotate):
    site = blog(6, feed=False)
    cli_runner.crawl(site, "-a", "warc=archive")
    drop_last_paragraph(annotate, site)
    cli_runner.crawl(site, *APPLY)
    assert_last_paragraphs_dropped(cli_runner, site)
    assert site.requested_posts() == []


def test_page_type_annotations_delete_and_add_posts_of_the_same_kind(cli_runner, blog, annotate):
    site = blog(6, feed=False)
    digests = [site.publish(f"/digest/week-{name}/") for name in ("one", "two")]
    notes = [make_post(50 + index, f"/tag/{name}/") for index, name in enumerate(("rain", "snow"))]
    for note in notes:
        html = site.render_page(f"Tag: {note.title}", f"<h2>Tag: {note.title}</h2><div>{note.html}</div>")
        site.routes[note.path] = (200, {}, html)
    site.routes["/sitemap.xml"] = (
        200,
        {"Content-Type": "text/xml"},
        site.render_sitemap(site.list_newest_posts() + notes),
    )
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls

    annotate(site, digests[0].path)
    annotate(site, notes[0].path, f"Tag: {notes[0].title}", notes[0].paragraphs)
    for arguments in (APPLY, ("-a", "full=true")):
        cli_runner.crawl(site, *arguments)
        paths = {
            url.removeprefix(site.url) for url, item in read_latest(cli_runner).items() if not item["deleted"]
        }
        assert paths == {post.path for post in [*site.list_newest_posts()[2:], *notes]}
        assert len(cli_runner.read_items()) == 12


def test_one_rejected_page_among_ordinary_posts_deletes_only_itself(cli_runner, blog, annotate):
    site = blog(5, feed=False)
    cli_runner.crawl(site)
    annotate(site, path := site.list_newest_posts()[0].path)
    cli_runner.crawl(site, *APPLY)
    assert [(item["url"], item["deleted"]) for item in cli_runner.read_items()[5:]] == [
        (site.url + path, True)
    ]


def test_annotated_post_that_resembles_an_error_page_is_written(cli_runner, blog, annotate):
    site, title, text = blog(6), "Access denied", "The gate to the upper field was locked again."
    site.routes["/locked/"] = (200, {}, site.render_page(title, f"<h1>{title}</h1><div><p>{text}</p></div>"))
    site.routes["/sitemap.xml"] = (
        200,
        {"Content-Type": "text/xml"},
        site.render_sitemap([*site.list_newest_posts(), make_post(50, "/locked/")]),
    )
    cli_runner.crawl(site)
    annotate(site, "/locked/", title, [text])
    cli_runner.crawl(site, *APPLY)
    assert [(item["title"], item["text"]) for item in cli_runner.read_items()[6:]] == [(title, text)]


def test_annotated_post_that_nothing_links_to_is_crawled(cli_runner, blog, annotate):
    site, post = blog(4), make_post(50, "/category/archive/")
    site.routes[post.path] = (200, {}, site.render_post(post))
    cli_runner.crawl(site)
    annotate(site, post.path, post.title, post.paragraphs)
    cli_runner.crawl(site, *APPLY)
    assert [(item["url"], item["text"]) for item in cli_runner.read_items()[4:]] == [
        (site.url + post.path, post.text)
    ]
