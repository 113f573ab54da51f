PYTHON ?= python3
SHARED ?= ../shared
BIN := .venv/bin

.PHONY: crawl test test-real lint models benchmarks

crawl: .venv/installed
	$(BIN)/scrapy crawl blogs $(if $(SEEDS),-a "seeds=$(SEEDS)") -o output/posts.jsonl

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto

test-real: .venv/installed-dev .venv/installed-real
	sh tests/real/install.sh
	$(BIN)/pytest tests/real

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Rebuilds the shipped models.
models: .venv/installed
	$(BIN)/python -m benchmarks.blog_corpus $(SHARED) output/blogs.jsonl.zst
	$(BIN)/scrapy train $(SHARED)/corpora output/blogs.jsonl.zst --folds 0 --out output/models
	cp output/models/*.model output/models/*.npz models/

benchmarks: .venv/installed-dev .venv/installed-benchmarks
	$(BIN)/python -m benchmarks $(PARTS) --shared $(SHARED)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
