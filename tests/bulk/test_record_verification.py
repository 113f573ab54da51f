"""Crawls of blogs whose records differ from their pages. Each item must equal the page."""

import pytest
from bulk_servers import PagedFeedSite, WordPressSite, get_contents, get_expected_contents

JAVASCRIPT_SHELL = """<!doctype html><html><title>Field notes</title>{head}<div id="root"></div>
    <noscript>You need to enable JavaScript to run this app.</noscript>
    <script src="/app.js"></script></html>"""
FEED_AFFIXES = {
    "none": "{html}",
    "footer": '{html}<p>The post <a href="{path}">{title}</a> appeared first on Field notes.</p>',
    "inline header and footer": "<b>Subscriber edition</b>{html}<hr>Thanks for reading <i>{title}</i>.",
}


@pytest.mark.parametrize("affixes", FEED_AFFIXES)
def test_paged_feed_replaces_pages_without_its_header_and_footer(start_site, crawl, affixes):
    site = start_site(PagedFeedSite, 60)
    site.render_record = lambda post: FEED_AFFIXES[affixes].format(
        html=post.html, path=post.path, title=post.title
    )
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert len(site.requested_posts()) < 25


def test_paged_feed_is_read_to_its_end_although_the_sitemap_lists_its_posts(start_site, crawl):
    site = start_site(PagedFeedSite, 320)
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert len(site.requested_posts()) < 40


def test_feed_of_unmarked_excerpts_is_not_used(start_site, crawl):
    site = start_site(PagedFeedSite, 25)
    site.render_record = lambda post: f"<p>{post.paragraphs[0]}</p>"
    assert get_contents(crawl(site)) == get_expected_contents(site)


def test_defective_records_outside_sample_are_read_from_pages(start_site, crawl):
    site = start_site(WordPressSite, 60, sitemap=False)
    defects = [
        "<p>The first words […]</p>",
        '<p>The first words.</p><p><a href="/posts/walk-2/#more-2">Read on</a></p>',
        '<p>[vc_row width="full"]The words.[/vc_row]</p>',
        '<div class="members-only">Text that the page withholds.</div>',
        "",
    ]
    records = {f"/posts/walk-{number}/": html for number, html in enumerate(defects, 1)}
    site.render_record = lambda post: records.get(post.path, post.html)
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert len(site.requested_posts()) < 25


def test_feed_that_cuts_long_posts_is_detected_although_sample_is_short(start_site, crawl):
    site = start_site(PagedFeedSite, 40, sitemap=False)
    for post in site.list_newest_posts()[:35]:
        del post.paragraphs[2:]
    site.render_record = lambda post: "".join(f"<p>{paragraph}</p>" for paragraph in post.paragraphs[:3])
    assert get_contents(crawl(site)) == get_expected_contents(site)


def test_multipage_post_in_wordpress_feed_is_read_from_its_page(start_site, crawl):
    site = start_site(PagedFeedSite, 40, sitemap=False)
    site.multipage_paths = {"/posts/walk-2/"}
    site.render_record = lambda post: (
        f"<p>{post.paragraphs[0]}</p>" if post.path in site.multipage_paths else post.html
    )
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert len(site.requested_posts()) < 25


def test_failed_spot_check_corrects_records_that_were_used(start_site, crawl):
    site = start_site(WordPressSite, 80, sitemap=False)
    sampled_posts = site.list_newest_posts()[:30]
    site.render_record = lambda post: post.html if post in sampled_posts else f"<p>{post.paragraphs[0]}</p>"
    latest_items = {item["id"]: item for item in crawl(site)}
    assert get_contents(latest_items.values()) == get_expected_contents(site)


def test_footer_added_between_runs_writes_no_revision(start_site, crawl):
    site = start_site(PagedFeedSite, 30)
    crawl(site)
    site.render_record = lambda post: f"{post.html}<p>Thanks for subscribing.</p>"
    added = site.publish()
    assert get_contents(crawl(site)) == get_expected_contents(site, [added])


def test_pages_that_need_javascript_are_replaced_by_complete_records(start_site, crawl):
    site = start_site(PagedFeedSite, 6)
    for path in ["/", *site.posts]:
        site.routes[path] = (200, {}, JAVASCRIPT_SHELL.format(head=site.head))
    *complete_posts, excerpted_post = site.posts.values()
    site.render_record = lambda post: "<p>The first words…</p>" if post is excerpted_post else post.html
    items = crawl(site)
    assert get_contents(items) == get_expected_contents(site, complete_posts)
    assert {item["source"] for item in items} == {"feed"}


@pytest.mark.parametrize("affixes", [*FEED_AFFIXES][1:])
def test_javascript_blog_gives_records_without_header_and_footer(start_site, crawl, affixes):
    site = start_site(PagedFeedSite, 6)
    site.render_record = lambda post: FEED_AFFIXES[affixes].format(
        html=post.html, path=post.path, title=post.title
    )
    for posts in (list(site.posts.values()), None):
        posts = posts or [site.publish()]
        site.routes = dict.fromkeys(["/", *site.posts], (200, {}, JAVASCRIPT_SHELL.format(head=site.head)))
        assert get_contents(crawl(site)) == get_expected_contents(site, posts)


def test_read_more_link_of_every_record_is_not_removed_as_a_footer(start_site, cli_runner):
    site = start_site(PagedFeedSite, 6)
    site.render_record = lambda post: (
        f'{post.html}<p>Continue with <a href="{post.path}">{post.title}</a></p>'
    )
    site.routes = dict.fromkeys(["/", *site.posts], (200, {}, JAVASCRIPT_SHELL.format(head=site.head)))
    cli_runner.crawl(site, code=1)
    assert cli_runner.read_items() == []


def test_records_are_not_used_if_pages_forbid_this_crawler(start_site, cli_runner):
    site = start_site(WordPressSite, 30)
    for post in site.posts.values():
        post.head = '<meta name="blogcrawl" content="none">'
    cli_runner.crawl(site, code=1)
    assert cli_runner.read_items() == []


def test_author_whose_name_api_withholds_is_learned_from_page(start_site, crawl):
    site = start_site(WordPressSite, 40, sitemap=False)
    authors = {
        post.title: "Ann Lee" if index > 3 else "Bo Guest" for index, post in enumerate(site.posts.values())
    }
    for post in site.posts.values():
        post.head = f'<meta name="author" content="{authors[post.title]}">'
    assert {item["title"]: item["author"] for item in crawl(site)} == authors
    assert len(site.requested_posts()) < 25


@pytest.mark.parametrize("difference", ["tags", "forbidden page"])
def test_source_is_not_used_if_it_lacks_field_or_exposes_forbidden_page(start_site, crawl, difference):
    site = start_site(WordPressSite, 25)
    if difference == "tags":
        site.head += '<meta property="article:tag" content="walking">'
    else:
        site.routes["/posts/walk-24/"] = (403, {}, "")
    assert {item["source"] for item in crawl(site)} == {"page"}


RARE_DEFECTS = {
    "unmarked excerpt": "<p>{post.paragraphs[0]}</p>",
    "bare shortcode": "{post.html}<p>[gallery]</p>",
    "ellipsis before text": "{post.html}<p>And then… Continue reading.</p>",
    "repeated notice": "{post.html}<p>Please log in to read the rest.</p>",
}


@pytest.mark.parametrize("defect", RARE_DEFECTS)
def test_defect_without_own_markup_in_few_records_is_detected(start_site, crawl, defect):
    site = start_site(WordPressSite, 30, sitemap=False)
    oldest_posts = site.list_newest_posts()[-2:]
    site.render_record = lambda post: (
        RARE_DEFECTS[defect].format(post=post) if post in oldest_posts else post.html
    )
    latest_items = {item["id"]: item for item in crawl(site)}
    assert get_contents(latest_items.values()) == get_expected_contents(site)


def test_edit_of_post_that_came_from_record_is_confirmed_by_its_page(start_site, crawl):
    site = start_site(WordPressSite, 30, sitemap=False)
    crawl(site)
    edited = site.list_newest_posts()[-1]
    site.edit(edited)
    added = site.publish()
    site.render_record = lambda post: post.html + "<p>Subscribe today.</p>" * (post is edited)
    assert get_contents(crawl(site)) == get_expected_contents(site, [edited, added])


@pytest.mark.parametrize("has_warc", [True, False])
def test_reextraction_keeps_source_of_each_post_and_writes_no_revision(start_site, crawl, has_warc):
    site, arguments = start_site(WordPressSite, 30), ("-a", "warc=archive") * has_warc
    build_record = site.build_record
    site.build_record = lambda post, query: (
        build_record(post, query) | {"_embedded": {"wp:featuredmedia": [{"source_url": f"{site.url}/a.png"}]}}
    )
    assert {item["source"] for item in crawl(site, *arguments)} == {"page", "api"}
    assert crawl(site, *arguments, "-a", "reextract=true") == []
    assert bool(site.requested_posts()) != has_warc


def test_javascript_blog_gives_short_post_if_other_summaries_are_whole_posts(start_site, crawl):
    site = start_site(PagedFeedSite, 4)
    for path in ["/", *site.posts]:
        site.routes[path] = (200, {}, JAVASCRIPT_SHELL.format(head=site.head))
    del site.list_newest_posts()[0].paragraphs[1:]
    site.render_record = lambda post: "<br><br>".join(post.paragraphs)
    status, headers, feed = site.list_posts(site.list_newest_posts(), {})
    site.routes["/feed/"] = (status, headers, feed.replace("content:encoded", "description"))
    assert get_contents(crawl(site)) == get_expected_contents(site)
