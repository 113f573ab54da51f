"""The spider's arguments."""

import pytest

from blogcrawl.spider_arguments import ArgumentError, Arguments, parse_arguments


@pytest.mark.parametrize(
    ("published", "modified", "excluded"),
    [
        ("2020-05-10T23:00:00+02:00", None, False),
        ("2020-05-09", None, True),
        ("2020-06-11", None, True),
        ("2020-05", None, False),
        ("2020-07", None, True),
        (None, "2020-05-09", False),
        (None, "2019-05-09", True),
        (None, "2024-01-01", False),
        (None, None, False),
    ],
)
def test_date_range_excludes_only_posts_known_to_be_outside(published, modified, excluded):
    assert (
        Arguments(since="2020-05-10", until="2020-06-10").is_outside_date_range(published, modified)
        == excluded
    )


@pytest.mark.parametrize(
    ("raw_arguments", "message"),
    [
        ({"Max-Posts": "1"}, "Did you mean -a max_posts"),
        ({"colour": "red"}, "The arguments are seeds, state"),
        ({"shard": "0/2"}, "K from 1 to N"),
        ({"shard": "3/2"}, "K from 1 to N"),
        ({"since": "1/2/2020"}, "a date such as"),
        ({"full": "perhaps"}, "true or false"),
        ({"since": "2021-01-01", "until": "2020-01-01"}, "is after"),
    ],
)
def test_invalid_argument_is_rejected_with_a_hint(raw_arguments, message):
    with pytest.raises(ArgumentError, match=message):
        parse_arguments(raw_arguments)


def test_scrapyd_arguments_are_accepted():
    assert parse_arguments({"_job": "1", "full": "True", "shard": "2/3"}) == Arguments(
        full=True, shard=(2, 3)
    )


def test_seeds_may_be_a_list_and_optional_fields_are_collected():
    arguments = parse_arguments({"seeds": ["a.example"], "html": "yes", "markdown": "no"})
    assert (arguments.seeds, arguments.optional_fields) == (("a.example",), {"html"})
