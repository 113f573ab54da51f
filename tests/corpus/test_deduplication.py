"""Which posts `blogcrawl export --dedupe` treats as copies."""

import unicodedata

import pytest
from corpus_items import build_item, generate_text, write_items

from blogcrawl.corpus.deduplication import MAX_COMPARISON_COUNT, MinHashIndex
from blogcrawl.corpus.records import build_record

MIRROR = "https://mirror.example/"
FOOTER = "\n\nThis post first appeared elsewhere. Subscribe to our newsletter for more stories like this one."
SCRIPTS = {
    "latin": ("abcdefghijklmnopqrstuvwxyz", " "),
    "cyrillic": ("абвгдежзиклмнопрстуфхцчшэюя", " "),
    "han": ([chr(code) for code in range(0x4E00, 0x5200)], "，"),
    "thai": ([chr(code) for code in range(0x0E01, 0x0E3A)], ""),
    "adlam": ([chr(code) for code in range(0x1E922, 0x1E944)], " "),
}
EDITS = {
    "end removed": lambda text: text[: len(text) * 9 // 10],
    "middle removed": lambda text: text[: len(text) * 4 // 10] + text[len(text) // 2 :],
    "footer added": lambda text: text + FOOTER,
}
TEXT = generate_text("shared")


def find_pairs(items):
    records = list(map(build_record, items))
    duplicates = MinHashIndex(records, range(len(records))).find_duplicates(records.__getitem__)
    return [(duplicate.original_position, duplicate.position) for duplicate in duplicates]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("script", SCRIPTS)
def test_edited_copies_with_new_titles_are_found_in_any_script(script, edit):
    texts = [generate_text(seed, 60 + 10 * seed, *SCRIPTS[script]) for seed in range(30)]
    originals = [build_item(index, text=text) for index, text in enumerate(texts)]
    copies = [build_item(f"copy{index}", MIRROR, text=EDITS[edit](text)) for index, text in enumerate(texts)]
    assert find_pairs(originals + copies) == [(index, index + 30) for index in range(30)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            {"text": "A heron stood by the lock."},
            {"text": "A heron stood by the lock." + FOOTER, "blog": MIRROR},
        ),
        ({"text": "Déjà vu, “encore”"}, {"text": unicodedata.normalize("NFD", 'DÉJÀ  ＶＵ "encore"')}),
        ({"text": TEXT}, {"text": TEXT, "title": "Republished", "published": "2025-01-01"}),
    ],
    ids=["footer longer than text", "typography", "long text republished"],
)
def test_copy_is_found(first, second):
    assert find_pairs([build_item("a") | first, build_item("a") | second]) == [(0, 1)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"text": ""}, {"text": ""}),
        ({"text": "Enjoy!"}, {"text": "Enjoy!", "title": "Other", "blog": MIRROR}),
        ({"text": TEXT[:250]}, {"text": TEXT[:250], "title": "Episode 2"}),
        ({"text": TEXT[:250]}, {"text": TEXT[:250], "published": "2024-03-16"}),
        ({"text": TEXT + generate_text(1, 30)}, {"text": TEXT + generate_text(2, 30), "title": "Course 2"}),
        ({"text": TEXT}, {"text": TEXT + generate_text(1), "title": "A reply", "blog": MIRROR}),
        ({"text": TEXT}, {"text": generate_text(1), "blog": MIRROR}),
    ],
    ids=["no text", "stock phrase", "boilerplate", "weekly thread", "form letter", "quotation", "title only"],
)
def test_distinct_posts_are_kept(first, second):
    assert find_pairs([build_item("a") | first, build_item("a") | second]) == []


def test_chain_of_edits_does_not_join_its_ends():
    text = generate_text("chain", 600)
    items = [build_item(n, f"https://{n}.example/", text=text[n * 150 :][:1000]) for n in range(8)]
    assert find_pairs(items) == [(0, 1), (2, 3), (4, 5), (6, 7)]


def test_full_buckets_take_linear_work_and_hide_no_exact_copy():
    items = [
        build_item(n, text=TEXT[:250], title="Open thread", published=f"{1500 + n}-01-01") for n in range(300)
    ]
    records = [build_record(item) for item in [*items, items[7]]]
    reads = []
    index = MinHashIndex(records, range(len(records)))
    duplicates = index.find_duplicates(lambda position: reads.append(position) or records[position])
    assert [tuple(duplicate) for duplicate in duplicates] == [(300, 7, 1.0)]
    assert len(reads) <= len(records) * (MAX_COMPARISON_COUNT + 1)


def test_command_keeps_earliest_published_and_lists_group(cli_runner):
    dates = [None, "2024-03-09T01:00:00+00:00", "2024-03-09T08:00:00+09:00"]
    items = [
        build_item(n, f"https://{n}.example/", text=TEXT, published=date) for n, date in enumerate(dates)
    ]
    write_items(cli_runner.directory / "in.jsonl", [*items, build_item("unique")])
    result = cli_runner.run("export", "in.jsonl", "-o", "out.jsonl", "--duplicates", "groups.jsonl")
    assert "removed (--dedupe): 2" in result.stdout
    assert [item["title"] for item in cli_runner.read_items(name="out.jsonl")] == ["Title 2", "Title unique"]
    [group] = cli_runner.read_items(name="groups.jsonl")
    assert group["kept"]["url"] == items[2]["url"]
    assert [(copy["id"], copy["similarity"]) for copy in group["duplicates"]] == [
        (items[1]["id"], 1),
        (items[0]["id"], 1),
    ]


def test_copies_that_share_a_title_with_each_other_are_found():
    texts = [f"{generate_text(seed, 100)} {generate_text('shared', 60)}" for seed in range(60)]
    originals = [build_item(index, text=text) for index, text in enumerate(texts)]
    copies = [
        build_item(f"copy{index}", MIRROR, title="Untitled", text=text + FOOTER)
        for index, text in enumerate(texts)
    ]
    assert find_pairs(originals + copies) == [(index, index + 60) for index in range(60)]
