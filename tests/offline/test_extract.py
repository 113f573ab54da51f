import csv
import random
import zipfile
from datetime import timedelta

import pytest
from archives import build_record, build_site_records
from blog_server import Site

import blogcrawl
from blogcrawl.offline.index import BATCH_PAGE_COUNT
from blogcrawl.offline.mirror import FileUrlResolver

HOME = "https://walks.example"
NO_DELAY = ("-s", "DOWNLOAD_DELAY=0")


def extract_records(cli_runner, records, *arguments, output="-O", name="a.warc.gz", code=0):
    (cli_runner.directory / name).write_bytes(b"".join(records))
    return cli_runner.run("extract", name, output, "posts.jsonl", *arguments, code=code)


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def index_by_id(items, *ignored_fields):
    """Confidence is ignored, because it depends on which of the blog's other pages have been seen."""
    assert len({item["id"] for item in items}) == len(items)
    return {item["id"]: item | dict.fromkeys(["confidence", *ignored_fields]) for item in items}


def list_texts(items):
    return sorted((item["title"], item["text"]) for item in items)


def list_expected_texts(*sites):
    return sorted((post.title, post.text) for site in sites for post in site.posts.values())


def test_extract_of_crawl_warc_gives_crawled_items_and_revisions(cli_runner, blog):
    sites = [blog(25), blog(3, path_prefix="/notes")]
    cli_runner.crawl(sites, "-a", "warc=kept")
    cli_runner.run("extract", "kept", "-O", "again.jsonl")
    assert index_by_id(cli_runner.read_items(name="again.jsonl")) == index_by_id(cli_runner.read_items())

    edited = sites[0].list_newest_posts()[0]
    edited.paragraphs.append("A line that was added a day later, after the walk had been published.")
    edited.updated += timedelta(days=1)
    cli_runner.crawl(sites, "-a", "warc=kept")
    cli_runner.run("extract", "kept", "-o", "again.jsonl")
    revisions = index_by_id(cli_runner.read_items()[28:])
    assert index_by_id(cli_runner.read_items(name="again.jsonl")[28:]) == revisions != {}


def test_extract_of_killed_crawl_warc_gives_every_post(cli_runner, blog):
    site = blog(120)
    crawl = cli_runner.start_crawl(site, "-a", "warc=kept")
    cli_runner.wait_for_lines(30)
    crawl.kill()
    crawl.communicate()
    cli_runner.crawl(site, "-a", "warc=kept")
    assert "Skipped" not in cli_runner.run("extract", "kept", "-O", "again.jsonl").stderr
    assert index_by_id(cli_runner.read_items(name="again.jsonl"), "fetched_at") == index_by_id(
        cli_runner.read_items(), "fetched_at"
    )


def test_extract_of_mirror_warc_or_wacz_gives_crawled_items(cli_runner, blog):
    site = blog(9)
    cli_runner.crawl(site)
    for path in ["/", "/feed.xml", "/sitemap.xml", "/page/2/", *site.posts]:
        file = site.url.removeprefix("http://") + path + "index.html" * path.endswith("/")
        write_file(cli_runner.directory / "mirror" / file, site.respond(path)[2])
    (cli_runner.directory / "a.warc").write_bytes(b"".join(build_site_records(site, gzip=False)))
    with zipfile.ZipFile(cli_runner.directory / "a.wacz", "w") as package:
        package.writestr("archive/data.warc.gz", b"".join(build_site_records(site)))
    for source in ("mirror", "a.warc", "a.wacz"):
        cli_runner.run("extract", source, "-O", "saved.jsonl")
        assert index_by_id(cli_runner.read_items(name="saved.jsonl"), "fetched_at") == index_by_id(
            cli_runner.read_items(), "fetched_at"
        )


def test_extract_output_is_independent_of_record_order_and_job_count(cli_runner):
    sites = [Site(HOME, 30), Site("https://other.example", 20), Site("https://lone.example", 1)]
    for post in sites[1].list_newest_posts()[:6]:
        post.title += " again"
    records = [one for site in sites for one in build_site_records(site)]
    sites[1].redesigned = True
    records += build_site_records(sites[1], date="2025-01-01T00:00:00Z")[-6:]
    extract_records(cli_runner, records, "--jobs", "1")
    first = cli_runner.read_items()
    random.Random(1).shuffle(records)
    (cli_runner.directory / "many").mkdir()
    (cli_runner.directory / "many/1.warc.gz").write_bytes(b"".join(records[:20]))
    (cli_runner.directory / "many/2.warc.gz").write_bytes(b"".join(records[20:]))
    cli_runner.run("extract", "many", "-O", "posts.jsonl", "--jobs", "2")
    assert cli_runner.read_items() == first
    assert list_texts(first) == list_expected_texts(*sites)
    assert sum(item["fetched_at"].startswith("2025") for item in first) == 6


def test_extract_writes_post_once_from_best_url_and_reports_bad_record(cli_runner):
    site = Site(HOME)
    post = site.list_newest_posts()[-1]
    html = site.render_post(post)
    variant = html.replace("<head>", f'<head><link rel="canonical" href="{post.path}">').replace(
        "</p></div>", "</p><p>This is the version for printing, with one more line.</p></div>"
    )
    copies = [
        build_record(f"{HOME}{post.path}?utm_source=mail", html),
        build_record(f"{HOME}{post.path}amp/", html),
        build_record(f"{HOME}/posts/w/", variant),
        build_record(f"{HOME}/posts/torn/", html)[:400],
    ]
    errors = extract_records(cli_runner, copies + build_site_records(site)).stderr
    assert cli_runner.read_urls() == site.post_urls
    assert errors.count("Skipped") == 1


def test_extract_keeps_feed_post_with_listing_like_url(cli_runner):
    site = Site(HOME)
    site.publish("/posts/page-42/")
    extract_records(cli_runner, build_site_records(site))
    assert cli_runner.read_urls() == site.post_urls


def test_extract_appends_only_missing_posts(cli_runner):
    site = Site(HOME)
    extract_records(cli_runner, build_site_records(site))
    output = cli_runner.directory / "posts.jsonl"
    output.write_bytes(output.read_bytes()[:-300])
    (cli_runner.directory / "posts.jsonl.state").unlink()
    site.publish()
    extract_records(cli_runner, build_site_records(site), output="-o")
    assert cli_runner.read_urls() == site.post_urls


def test_killed_extract_leaves_no_worker_and_rerun_completes_output(cli_runner):
    sites = [Site(f"https://blog{number}.example", 30) for number in range(12)]
    records = [record for site in sites for record in build_site_records(site, gzip=False)]
    (cli_runner.directory / "a.warc").write_bytes(b"".join(records))
    arguments = ["extract", "a.warc", "-o", "posts.jsonl", "--jobs", "2"]
    killed = cli_runner.start(*arguments)
    cli_runner.wait_for_lines(10)
    killed.kill()
    killed.communicate(timeout=30)  # An orphaned worker would hold the pipes open.
    cli_runner.run(*arguments)
    assert cli_runner.read_urls() == sorted(url for site in sites for url in site.post_urls)


def test_files_with_same_canonical_url_get_distinct_ids(cli_runner):
    site = Site(HOME, 4)
    for number, post in enumerate(site.posts.values()):
        post.head = f'<link rel="canonical" href="{HOME}/posts/first/">' * (number < 2)
        post.title = f"={post.title}"
        write_file(cli_runner.directory / f"loose/page{number}.html", site.render_post(post))
    cli_runner.run("extract", "loose", "-O", "posts.csv", "-O", "posts.jsonl", "--jobs", "1")
    assert list_texts(index_by_id(cli_runner.read_items()).values()) == list_expected_texts(site)
    with (cli_runner.directory / "posts.csv").open(newline="") as file:
        assert [row["title"][:2] for row in csv.DictReader(file)] == ["'="] * 4


def test_files_from_different_blogs_share_no_template(cli_runner):
    site = Site(HOME, 5)
    for number, post in enumerate(site.posts.values()):
        html = site.render_post(post).replace('class="', f'class="{"abcde"[number] * 4}')
        if number == 4:
            html = f"<title>{post.title}</title><article><h1>{post.title}</h1>{post.html}</article>"
        write_file(cli_runner.directory / f"loose/{number}.html", html)
    cli_runner.run("extract", "loose", "-O", "posts.jsonl", "--jobs", "1")
    single_page_posts = [
        blogcrawl.extract(file.read_bytes()) for file in sorted(cli_runner.directory.glob("loose/*"))
    ]
    assert [(item["text"], item["confidence"]) for item in cli_runner.read_items()] == [
        (post.text, post.confidence) for post in single_page_posts if post.is_post
    ]


@pytest.mark.parametrize(
    ("file", "canonical", "url"),
    [
        ("a.example/2020/x/index.html", "", "https://a.example/2020/x/"),
        ("a.example/index.html?p=7.html", "", "https://a.example/?p=7"),
        ("a.example/x.html", "http://a.example/x", "http://a.example/x"),
        ("a.example/x.html", "http://a.example/", "http://a.example/x.html"),
        ("a.example/x/index.html", "index.html", "https://a.example/x/"),
        ("a.example/x.html", "https://elsewhere.example/x.html", "https://a.example/x.html"),
        ("localhost+8000/é #.html", "", "http://localhost:8000/%C3%A9%20%23.html"),
        ("a.example/public/x/index.html", "https://a.example/x/", "https://a.example/x/"),
        ("Saved page.html", "https://a.example/x/", "https://a.example/x/"),
        ("x.html", "https://a.example/", None),
    ],
)
def test_resolve_urls_uses_path_and_canonical_link(tmp_path, file, canonical, url):
    head = f'<link rel="canonical" href="{canonical}">'.encode()
    assert FileUrlResolver().resolve_urls(tmp_path / file, tmp_path, head)[0] == (
        url or (tmp_path / file).as_uri()
    )


def test_extract_of_url_prints_post_without_control_characters(cli_runner, blog):
    site = blog(1)
    [post] = site.posts.values()
    post.paragraphs[1] += " \x1b[2J \x9b31m \u202e"
    printed = cli_runner.run("extract", site.post_urls[0], *NO_DELAY).stdout
    assert printed.startswith(f"{post.title}\n\n{post.paragraphs[0]}\n")
    assert not set(printed) & set("\x1b\x9b\u202e")
    assert "HTTP 404" in cli_runner.run("extract", f"{site.url}/gone", *NO_DELAY, code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["bad.warc"], 1, "no page that could be read"),
        (["missing.warc"], 2, "neither a file"),
        (["bad.warc", "--model", "stakced"], 2, "no model file"),
        (["bad.warc", "-a", "markdwon=true"], 2, "Did you mean markdown"),
    ],
)
def test_invalid_input_is_reported_and_output_is_kept(cli_runner, arguments, code, message):
    write_file(cli_runner.directory / "bad.warc", "not an archive")
    write_file(cli_runner.directory / "posts.jsonl", "{}\n")
    assert message in cli_runner.run("extract", *arguments, "-O", "posts.jsonl", code=code).stderr
    assert cli_runner.read_items() == [{}]


def test_extract_of_blog_larger_than_a_batch_gives_every_post_once(cli_runner):
    site = Site(HOME, BATCH_PAGE_COUNT + 20)
    extract_records(cli_runner, build_site_records(site), "--jobs", "1")
    assert list_texts(cli_runner.read_items()) == list_expected_texts(site)


def test_extract_applies_url_and_selectors_of_matching_seed(cli_runner):
    site, other_site = Site(HOME, 3, path_prefix="/notes"), Site("https://other.example", 3)
    records = [build_record(HOME + path, site.respond(path)[2]) for path in site.posts]
    write_file(cli_runner.directory / "seeds.csv", f"url,junk\n{site.home},.entry-content p:last-child\n")
    extract_records(cli_runner, records + build_site_records(other_site), "-a", "seeds=seeds.csv")
    expected = sorted((post.title, "\n\n".join(post.paragraphs[:-1])) for post in site.posts.values())
    assert list_texts(cli_runner.read_items(site)) == expected
    assert list_texts(cli_runner.read_items(other_site)) == list_expected_texts(other_site)
