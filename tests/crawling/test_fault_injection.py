"""A few seeds of the fault injection. `python -m benchmarks.faults` runs many."""

from fault_injection import find_failing_sites


def test_corpus_after_faults_and_kills_equals_that_of_undisturbed_crawl(cli_runner):
    assert [site.seed for site in find_failing_sites(cli_runner, range(6))] == []
