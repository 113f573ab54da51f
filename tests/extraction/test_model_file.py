"""The parts of a model file other than the node classifier."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from layouts import build_html, build_paragraphs
from sample_blog import MODEL, PROMOTION, get_text, induce_sample

from blogcrawl import ModelError, extract, load_model
from blogcrawl.extraction.classifiers.tbl import Tbl
from blogcrawl.extraction.html.table import JUNK, POST
from blogcrawl.extraction.model import Model, save_model
from blogcrawl.extraction.page_type.model import load_page_type_model


@pytest.fixture
def model_path(tmp_path):
    save_model(Model(MODEL.classifier, MODEL.region, MODEL.page_type), tmp_path / "a.model")
    return tmp_path / "a.model"


def rewrite_member(path, name, transform):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (members | {name: transform(members[name])}).items():
            archive.writestr(member, content)


def rewrite_header(path, **changes):
    rewrite_member(path, "model.json", lambda content: json.dumps(json.loads(content) | changes))


def test_file_with_its_own_parts_uses_them(tmp_path):
    trees = MODEL.region.confidence.trees
    doubtful = replace(MODEL.region.confidence, trees=replace(trees, leaf_values=trees.leaf_values * 0 - 1))
    save_model(Model(MODEL.classifier, replace(MODEL.region, confidence=doubtful)), tmp_path / "a.model")
    post = extract(build_html(build_paragraphs(1, 3)), model=tmp_path / "a.model")
    assert (post.text, post.confidence) == (get_text(1), 0)
    assert load_model(tmp_path / "a.model").page_type is load_page_type_model()


@pytest.mark.parametrize("name", ["first_hidden", "region_part_leaf_values"])
def test_nan_weight_raises_an_error_that_names_the_array(model_path, name):
    def set_nan(content):
        array, output = np.load(io.BytesIO(content)), io.BytesIO()
        array[0, 0] = np.nan
        np.save(output, array)
        return output.getvalue()

    rewrite_member(model_path, f"{name}.npy", set_nan)
    with pytest.raises(ModelError, match=f"{name} contains NaN"):
        load_model(model_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"site_templates": {"a.example 0": '{"version": 1}'}}, "a template has a missing"),
        ({"site_templates": []}, "site_templates"),
        ({"sign_weights": {"": float("nan")}}, "NaN"),
        ({"classifier": "forest"}, "'forest'"),
        ({"version": 3}, "version 3"),
    ],
)
def test_malformed_header_raises_an_error_that_names_the_fault(model_path, changes, message):
    rewrite_header(model_path, **changes)
    with pytest.raises(ModelError, match=message):
        load_model(model_path)


def test_site_template_applies_to_its_own_site_only(model_path):
    rewrite_header(
        model_path, site_templates={"towpath.example 0": induce_sample(suffix=PROMOTION).to_json()}
    )
    html = build_html(build_paragraphs(2, 3) + f'<div class="zq">{build_paragraphs(3)}</div>')
    assert extract(html, "https://towpath.example/2/", model_path).text == get_text(2)
    assert extract(html, "https://other.example/2/", model_path).text != get_text(2)


def test_classifier_decides_which_container_is_the_post():
    notes = "<div><p>Lock 1 of 12 is shut.</p><p>Lock 2 too.</p></div>"
    html = f"<h1>Mill</h1><div>{build_paragraphs(1, 3)}</div>{notes}"
    rule = {"old": JUNK, "new": POST, "bins": [("numdigits", 0, None)], "neighbours": {}}
    model = Model(Tbl(None, [rule | {"fixed": 1, "broke": 0, "gain": 1}]))
    assert extract(html, model=model).text == "Lock 1 of 12 is shut.\n\nLock 2 too."
    assert extract(html).text.startswith(get_text(1))
