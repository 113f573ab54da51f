"""The contract that all four classifiers satisfy, and their model files."""

import json
import random
import subprocess
import sys
import zipfile
from functools import cache

import numpy as np
import pytest
from training_corpora import label_corpora, load_bundled_examples, load_bundled_posts

from blogcrawl import ModelError, extract, load_model
from blogcrawl.extraction.classifiers import CLASSIFIERS
from blogcrawl.extraction.classifiers.features import compute_node_features
from blogcrawl.extraction.html.table import JUNK
from blogcrawl.extraction.model import Model, save_model
from blogcrawl.extraction.page import Page
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.cross_validation import score_page
from blogcrawl.training.fitting import fit_classifier
from blogcrawl.training.metrics import summarize_pages

every_classifier = pytest.mark.parametrize("name", CLASSIFIERS)

PARAGRAPHS = [
    "The kiln took eleven hours to reach its heat, and I spent most of them reading in the shed with the door"
    " open, getting up every quarter of an hour to write a number in a notebook.",
    "Two of the bowls cracked along the foot, where I had left the clay too thick. The rest came out the"
    " colour of a pond in autumn, which is better than the blue that I was aiming for.",
]
POST_PAGE = f"""<title>First firing | Mud</title><ul><li><a href="/">Home</a><li><a href="/a">About</a></ul>
<article><h1>First firing</h1><div class="entry-content"><p>{"</p><p>".join(PARAGRAPHS)}</p></div></article>
<footer><a href="/privacy">Privacy</a></footer>"""
DEGENERATE_PAGES = [
    "",
    "<img src=a>",
    "word",
    "<h1>Only a title</h1>",
    "<div>" * 500 + "deep",
    "<p>row" * 3000,
]


@cache
def fit_model(name):
    return Model(fit_classifier(load_bundled_examples(), TrainingConfig(name))[0])


def classify_html(model, html):
    page = Page(html)
    return page.table, model.classifier.classify(page.table, compute_node_features(page))


@pytest.fixture
def model_path(name, tmp_path):
    save_model(fit_model(name), tmp_path / "a.model")
    return tmp_path / "a.model"


def rewrite_model(path, change):
    """`change` edits the header, and the other members by name."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members.pop("model.json"))
    change(header, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(header)}).items():
            archive.writestr(name, content)


@every_classifier
@pytest.mark.parametrize("html", [POST_PAGE, *DEGENERATE_PAGES], ids=range(7))
def test_any_page_gets_probabilities_for_each_row(name, html):
    for model in (fit_model(name), load_model(name)):
        table, probabilities = classify_html(model, html)
        assert probabilities.shape == (len(table), 3)
        assert (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1)
        assert (probabilities[table.char_counts == 0, JUNK] == 1).all()


@every_classifier
def test_classify_does_not_modify_the_features(name):
    example = load_bundled_examples()[0]
    expected = {feature: values.tolist() for feature, values in example.features.items()}
    fit_model(name).classifier.classify(example.table, example.features)
    assert {feature: values.tolist() for feature, values in example.features.items()} == expected


@every_classifier
def test_classifier_labels_the_posts_of_sites_that_it_was_not_fitted_to(name):
    examples, posts, scores = load_bundled_examples(), load_bundled_posts(), []
    for fold in (0, 1):
        classifier, _ = fit_classifier(examples[fold::2], TrainingConfig(name))
        scores += [score_page(post, Model(classifier)) for post in posts[1 - fold :: 2]]
    # Node labels, unlike extracted text, show errors that the region model would repair.
    assert all(values["f"] > 0.85 for values in summarize_pages(scores)["classes"].values())


@every_classifier
def test_shipped_model_extracts_a_post(name):
    post = extract(POST_PAGE, "https://mud.example/2026/03/first-firing/", model=name)
    assert (load_model(name).name, post.title, post.text) == (name, "First firing", "\n\n".join(PARAGRAPHS))


@every_classifier
def test_loaded_model_gives_the_probabilities_of_the_saved_one(name, model_path):
    loaded = load_model(model_path)
    assert loaded.name == name
    assert np.array_equal(classify_html(loaded, POST_PAGE)[1], classify_html(fit_model(name), POST_PAGE)[1])


@every_classifier
def test_same_seed_gives_an_identical_file(name, model_path, tmp_path):
    save_model(fit_model.__wrapped__(name), tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == model_path.read_bytes()


@every_classifier
@pytest.mark.parametrize("html", ["<p>Nothing but the post.", "<p>Junk.<p>The post, with no title."])
def test_one_page_that_lacks_a_class_is_enough_to_fit(name, html, tmp_path):
    (tmp_path / "one.jsonl").write_text(json.dumps({"html": html, "text": html.rpartition(">")[2]}))
    [post] = label_corpora(tmp_path)
    classifier, _ = fit_classifier(
        [post.build_example("a.example")], TrainingConfig(name, uses_basic_features=True)
    )
    assert score_page(post, Model(classifier)).text_f1 > 0.7


@every_classifier
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(version=99), "version 99"),
        (lambda header, _: header.update(format="other"), "format 'other'"),
        (lambda header, _: header.update(classifier="forest"), "damaged"),
        (lambda h, _: h.update(classifier="svm" if h["classifier"] == "tbl" else "tbl"), "damaged"),
        (
            lambda header, members: (header["values"] or members).pop(
                next(iter(header["values"] or members))
            ),
            "damaged",
        ),
    ],
)
def test_invalid_header_raises_model_error(model_path, change, message):
    rewrite_model(model_path, change)
    with pytest.raises(ModelError, match=rf"a\.model.*{message}"):
        load_model(model_path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("heuristic", lambda header, _: header["values"].update(decay="high")),
        ("tbl", lambda header, _: header["values"]["rules"][-1].update(bins=[["unheardof", 0, 1]])),
        ("tbl", lambda header, _: header["values"]["rules"][-1].update(new=3)),
        ("tbl", lambda header, _: header["values"]["rules"][-1].pop("fixed")),
        ("svm", lambda header, _: header["values"]["feature_names"].pop(0)),
        ("svm", lambda _, members: members.update({"weights.npy": members["scale.npy"]})),
        ("stacked", lambda _, members: members.update({"text_weights.npy": members["markup_weights.npy"]})),
        ("stacked", lambda _, members: members.update({"first_hidden.npy": members["second_hidden.npy"]})),
    ],
)
def test_inconsistent_values_raise_model_error_on_load(model_path, change):
    rewrite_model(model_path, change)
    with pytest.raises(ModelError, match=r"a\.model is damaged"):
        load_model(model_path)


@every_classifier
def test_corrupted_file_is_rejected_or_gives_the_same_probabilities(name, model_path, tmp_path):
    content, generator, rejected_count = model_path.read_bytes(), random.Random(0), 0
    for number, offset in enumerate(generator.sample(range(len(content)), 30)):
        path = tmp_path / f"{number}.model"
        path.write_bytes(
            content[:offset] + (bytes([content[offset] ^ 0x55]) + content[offset + 1 :]) * (number % 2)
        )
        try:
            assert np.array_equal(
                classify_html(load_model(path), POST_PAGE)[1], classify_html(fit_model(name), POST_PAGE)[1]
            )
        except ModelError as error:
            rejected_count += path.name in str(error)
    assert rejected_count >= 20


def test_extraction_imports_no_training_library():
    script = f"""import sys, blogcrawl
for name in {list(CLASSIFIERS)}: blogcrawl.extract("<p>Text", model=name)
print(sorted({{"sklearn", "scipy", "scrapy", "joblib"}} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
