"""Crawls a real WordPress through its API and its feed, and compares the items with those from its pages."""

from datetime import UTC, datetime, timedelta

import pytest
from articles import generate_article, get_contents, get_expected_contents
from loopback import crawl_new_items
from wordpress_site import PLAIN_PERMALINKS, PRETTY_PERMALINKS, serve_wordpress

SITES = {"pretty": ("twentytwentyone", PRETTY_PERMALINKS), "plain": ("twentytwentythree", PLAIN_PERMALINKS)}
PAGE_BREAK = "\n<!-- wp:nextpage -->\n<!--nextpage-->\n<!-- /wp:nextpage -->\n"
BODIES = [
    '<h2>Steps</h2><ol><li>Wait for the "ferry" -- it\'s late.</li><li>Walk.</li></ol>{html}',
    "{html}<pre><code>if (late) {{\n    walk();\n}}</code></pre><blockquote>A quotation.</blockquote>",
    "{html}<table><tr><th>Day</th><th>Height</th></tr><tr><td>Monday</td><td>3 m</td></tr></table>",
    '[caption width="300"]<img src="/a.png"> The old pump.[/caption]{html}',
    "<p>An introduction.</p><!--more-->{html}",
    PAGE_BREAK.join(["{html}", "<p>The second page of the notes.</p>", "<p>The last page.</p>"]),
]
DISABLE_API = (
    "add_filter('rest_authentication_errors', fn() => new WP_Error('denied', '', ['status' => 401]));"
)


def generate_archive(post_count):
    start = datetime(2015, 1, 1, 9, tzinfo=UTC)
    return [generate_article(number, start + timedelta(days=number)) for number in range(post_count)]


def get_identities(items):
    return sorted((item["id"], item["url"], item["title"], item["text"]) for item in items)


@pytest.fixture(params=SITES)
def site(request, tmp_path_factory):
    with serve_wordpress(tmp_path_factory.mktemp("site"), *SITES[request.param]) as site:
        yield site


def test_2000_posts_take_50_requests_and_unchanged_blog_takes_4(site, tmp_path):
    archive, output = generate_archive(2000), tmp_path / "posts.jsonl"
    site.insert(archive)
    assert get_contents(crawl_new_items(site.url, output)) == get_expected_contents(archive)
    first_requests = site.pop_requests()
    assert crawl_new_items(site.url, output) == []
    second_requests = site.pop_requests()
    print(f"{len(first_requests)} requests, and then {len(second_requests)}")
    assert len(first_requests) <= 50, first_requests
    assert len(second_requests) <= 4, second_requests

    archive[7].paragraphs.append("Correction: it was the morning ferry.")
    site.publish([archive[7]])
    assert get_contents(crawl_new_items(site.url, output)) == get_expected_contents([archive[7]])


def test_items_from_api_and_from_feed_equal_those_from_pages(site, tmp_path):
    *archive, protected = generate_archive(61)
    site.insert(archive[2 * len(BODIES) :])
    for article, body in zip(archive, BODIES * 2, strict=False):
        site.publish([article], post_content=body.format(html=article.html))
    site.publish([protected], post_password="secret")
    page_items = crawl_new_items(site.url, tmp_path / "page.jsonl", "-a", "sources=page")
    assert sorted(item["title"] for item in page_items) == sorted(article.title for article in archive)
    assert sum(item["text"].endswith("\n\nThe last page.") for item in page_items) == 2

    for source, plugin in (("api", ""), ("feed", DISABLE_API)):
        site.install_plugin(plugin)
        items = crawl_new_items(site.url, tmp_path / f"{source}.jsonl")
        assert get_identities(items) == get_identities(page_items)
        assert sum(item["source"] == source for item in items) >= 20
