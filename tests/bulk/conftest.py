import pytest


@pytest.fixture
def start_site():
    """`start_site(site_class, post_count, **options)` starts a blog, and stops it after the test."""
    sites = []

    def start_server(site_class, post_count, **options):
        sites.append(site_class(post_count, **{"feed": False} | options))
        return sites[-1]

    yield start_server
    for site in sites:
        site.close()


@pytest.fixture
def crawl(cli_runner):
    """`crawl(site, *arguments)` runs one more crawl, and returns the items that it added."""
    item_count = 0

    def run_crawl(site, *arguments):
        nonlocal item_count
        cli_runner.crawl(site, *arguments)
        items = cli_runner.read_items()[item_count:]
        item_count += len(items)
        return items

    return run_crawl
