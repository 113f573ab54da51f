"""Sites, folds, and the scores of pages and whole blogs."""

import json
from collections import Counter

from training_corpora import write_corpus

from blogcrawl import load_model
from blogcrawl.processing.tasks import ExtractionConfig
from blogcrawl.training import cross_validation, fitting
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.corpus import BUNDLED_CORPUS
from blogcrawl.training.dataset import BLOG_SAMPLE_SIZE, build_dataset
from blogcrawl.training.generated_blogs import GeneratedBlog
from blogcrawl.training.metrics import BlogScore
from blogcrawl.training.run import TrainingJob, train_models
from blogcrawl.training.tasks import TaskRunner


def build_test_dataset(directory, records):
    return build_dataset([write_corpus(directory / "a.jsonl", records)], directory, TaskRunner(1))


def build_post(number, head="", theme="plain", **fields):
    text = f"Post {number} has a few words."
    html = (
        f'{head}<link rel="stylesheet" href="/{theme}.css"><header class="{theme}-top">'
        f'<a href="/{theme}">Home</a></header><div class="{theme}-post"><p>{text}</p></div>'
    )
    return {"html": html, "text": text} | fields


def train_heuristic(directory, records, **options):
    corpus_path = write_corpus(directory / "a.jsonl", records)
    return train_models(
        TrainingJob([corpus_path], [TrainingConfig("heuristic")], directory, process_count=1, **options)
    )


def test_site_is_the_host_of_the_blog_the_url_or_the_canonical_link(tmp_path):
    records = [
        build_post(1, url="WWW.a.example/1"),
        build_post(2, '<link rel="canonical" href="https://a.example/2">'),
        build_post(3, url="https://cdn.example/3", blog="https://a.example/"),
    ]
    assert [entry.site for entry in build_test_dataset(tmp_path, records).entries] == ["a.example"] * 3


def test_pages_with_relative_canonical_links_are_grouped_by_theme(tmp_path):
    records = [
        build_post(number, f'<link rel="canonical" href="/posts/{number}/">', theme)
        for theme in ("mud", "slate")
        for number in range(5)
    ]
    sites = [entry.site for entry in build_test_dataset(tmp_path, records).entries]
    assert sites == [sites[0]] * 5 + [sites[5]] * 5 and sites[0] != sites[5]


def test_large_blog_gives_only_a_sample_of_examples(tmp_path):
    records = [build_post(number, url=f"a.example/{number}", blog="a.example") for number in range(80)]
    dataset = build_test_dataset(tmp_path, records)
    assert (len(dataset.entries), len(dataset.load_examples())) == (80, BLOG_SAMPLE_SIZE // 2)


def test_each_post_is_scored_once_by_a_model_fitted_without_its_site(tmp_path, monkeypatch):
    records = [build_post(number, url=f"https://{number % 7}.example/{number}") for number in range(20)]
    records[0]["text"] = "This cannot be aligned, and is scored nevertheless."
    fit_classifier, score_page = fitting.fit_classifier, cross_validation.score_page
    training_sites, held_out_counts = {}, Counter()

    def record_fit(examples, config):
        classifier, details = fit_classifier(examples, config)
        training_sites[id(classifier)] = {example.site for example in examples}
        return classifier, details

    def record_score(labelled, model):
        site = labelled.page.url.split("/")[2]
        held_out_counts[labelled.source.name] += site not in training_sites[id(model.classifier)]
        return score_page(labelled, model)

    monkeypatch.setattr(fitting, "fit_classifier", record_fit)
    monkeypatch.setattr(cross_validation, "score_page", record_score)
    report = train_heuristic(tmp_path, records)
    assert list(held_out_counts.values()) == [1] * 20 and report["sites"] == 7
    assert list(report["corpora"][str(tmp_path / "a.jsonl")]["skipped"]) == [
        f"{tmp_path / 'a.jsonl'}, line 1"
    ]


def test_blog_score_counts_missed_imperfect_and_false_items(tmp_path):
    records = list(GeneratedBlog(0).build_records())
    posts = [record for record in records if record["kind"] == "article"]
    records = [records[0] | {"kind": "article", "text": "The home page is never emitted."}, *posts]
    posts[0]["text"] += " These words are not in the page." * 9
    posts[1]["title"] = "Another title"
    posts[2]["kind"], posts[3]["kind"] = "other", "unknown"
    score = cross_validation.score_blog(
        build_test_dataset(tmp_path, records), ExtractionConfig(posts[0]["blog"])
    )
    assert score == BlogScore(len(posts) - 1, len(posts) - 2, len(posts) - 4, 1)


def test_enough_whole_blogs_give_a_model_with_its_own_parts(tmp_path):
    seeds = range(100, 100 + fitting.MIN_BLOG_COUNT)
    records = [record for seed in seeds for record in GeneratedBlog(seed).build_records()]
    report = train_heuristic(tmp_path, records, fold_count=0)
    model = load_model(tmp_path / "heuristic.model")
    assert report["parts"]["fitted"] and model.custom_region and model.custom_page_type
    assert {path.name for path in tmp_path.glob("*.npz")} == {"region.npz", "page_type.npz"}
    (directory := tmp_path / "unseen").mkdir()
    blog = build_test_dataset(directory, GeneratedBlog(200).build_records())
    config = ExtractionConfig(blog.entries[0].blog_url, str(tmp_path / "heuristic.model"))
    assert cross_validation.score_blog(blog, config).to_json()["found"] > 0.8


def test_few_whole_blogs_are_scored_with_the_shipped_parts(tmp_path):
    records = [record for seed in (100, 101) for record in GeneratedBlog(seed).build_records()]
    report = train_heuristic(tmp_path, records, fold_count=2)
    result, post_count = report["models"]["heuristic"], sum(record["kind"] == "article" for record in records)
    assert report["parts"] == {"fitted": False, "blogs": 2, "min_blogs": fitting.MIN_BLOG_COUNT}
    assert load_model(tmp_path / "heuristic.model").custom_region is None
    assert result["blog_scores"]["posts"] == result["blog_post_scores"]["pages"] == post_count
    assert "Whole blogs" in (tmp_path / "report.html").read_text("utf-8")


def test_variants_are_scored_but_not_saved(tmp_path):
    job = TrainingJob([BUNDLED_CORPUS], [TrainingConfig("tbl")], tmp_path, 2, True, process_count=1)
    variants = train_models(job)["variants"]
    assert len(variants) == 5 and len({json.dumps(each["scores"]) for each in variants.values()}) > 2
    assert variants["tbl, from all Junk"]["recipe"]["tbl_heuristic"] is False
    assert [path.name for path in tmp_path.glob("*.model")] == ["tbl.model"]
