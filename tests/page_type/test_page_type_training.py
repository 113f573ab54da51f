"""Fitting and storing the page type model."""

import numpy as np
import pytest

from benchmarks.page_type import build_document
from blogcrawl.extraction.page_type.evidence import Verdict
from blogcrawl.extraction.page_type.model import PageTypeModel, load_page_type_model
from blogcrawl.training.estimators.page_type_model import fit_page_type_model
from blogcrawl.training.estimators.page_type_simulation import classify_blog
from blogcrawl.training.generated_blogs import GeneratedBlog
from blogcrawl.training.page_type_examples import build_page_examples


def build_examples(*seeds):
    records = (record for seed in seeds for record in GeneratedBlog(seed).build_records())
    return list(build_page_examples(map(build_document, records)))


def test_fitted_model_classifies_blogs_that_it_did_not_train_on():
    fit = fit_page_type_model(build_examples(*range(6)))
    assert fit.model is not load_page_type_model() and len(fit.held_out_models) == 6
    is_correct = [
        page.is_post == (decision.verdict is Verdict.POST)
        for pages in map(build_examples, range(100, 104))
        for page, decision in zip(pages, classify_blog(pages, fit.model), strict=True)
    ]
    assert np.mean(is_correct) > 0.93


def test_fit_with_too_few_blogs_gives_the_shipped_model():
    assert fit_page_type_model(build_examples(0, 1)).model is load_page_type_model()


def test_model_read_from_its_parts_predicts_the_same():
    model, (example, *_) = load_page_type_model(), build_examples(0)
    restored = PageTypeModel.from_parts(model.to_json(), model.to_arrays())
    assert restored.thresholds == model.thresholds
    assert restored.page_classifier.predict(example.features) == model.page_classifier.predict(
        example.features
    )


@pytest.mark.parametrize(
    ("values", "arrays", "expected"),
    [
        ({"version": 3}, {}, "version 3"),
        ({}, {"page_type_blog_linear": np.zeros((3, 2), np.float32)}, "linear has shape"),
        ({"thresholds": {"page": float("nan")}}, {}, "thresholds"),
    ],
)
def test_model_with_an_invalid_part_is_refused(values, arrays, expected):
    model = load_page_type_model()
    with pytest.raises(ValueError, match=expected):
        PageTypeModel.from_parts(model.to_json() | values, model.to_arrays() | arrays)


def test_model_with_an_unknown_feature_is_refused():
    model = load_page_type_model()
    values = model.to_json()
    values["feature_names"]["blog"][0] = "phase_of_moon"
    with pytest.raises(ValueError, match="phase_of_moon"):
        PageTypeModel.from_parts(values, model.to_arrays())
