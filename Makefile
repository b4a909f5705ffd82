# Needs Python 3.11 or later. Without uv on the PATH, one is installed into .tools/.
PYTHON ?= python3
UV ?= $(or $(shell command -v uv),$(CURDIR)/.tools/uv/bin/uv)
RUN = "$(UV)" run --quiet
MANUALS ?= .tools/manuals
POSTGRES ?= $(CURDIR)/.tools/postgres
export UV
# The tests start hundreds of processes, and without bytecode each would compile all it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help setup demo test lint format test-live test-clients test-templates test-recipes \
	test-semantic test-model test-windows dist-test soak fuzz train bench bench-extract bench-manuals \
	bench-reading bench-rules bench-start bench-browser bench-site bench-pdfs bench-scans bench-answers \
	bench-gateway test-postgres bench-stores

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-15s %s\n", $$1, $$2}'

setup: ## Install every package and the development tools into .venv
	@command -v "$(UV)" >/dev/null || { $(PYTHON) -m venv .tools/uv && .tools/uv/bin/pip install --quiet uv; }
	@test ! -e .git || git config filter.lock.clean >/dev/null || git config filter.lock.clean 'sed -E -f .ci/lock-filter.sed'
	@"$(UV)" sync --quiet --inexact

demo: setup ## Search and read a sample site on loopback
	@$(RUN) python docs/examples/demo.py

test: setup ## Run the tests; no key and no network needed
	@# Many tests wait on a server, so one more process than cores keeps them all busy.
	$(RUN) pytest -q -rs -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --maxprocesses 8 --dist worksteal

lint: setup ## Check style, types and imports
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports

format: setup ## Apply the style
	$(RUN) ruff check --fix-only
	$(RUN) ruff format

test-live: setup ## Run one real search per provider that has a key
	$(RUN) pytest -m live -v -rs tests/live

test-clients: setup ## Run Codex, Claude Code and opencode against the gateway and MCP; needs npm
	npm install --silent --no-fund --no-audit --ignore-scripts --prefix .tools/clients \
		@openai/codex@0.177.3 @anthropic-ai/claude-code@2.1.358 opencode-ai@1.19.5
	$(RUN) pytest -q -m clients tests/clients

test-templates: setup ## Render the gateway's requests through the vendors' real chat templates
	"$(UV)" pip install --quiet --no-deps --target .tools/trl trl==1.20.0
	TRL_DIR="$(CURDIR)/.tools/trl" $(RUN) pytest -q tests/gateway/test_templates.py \
		tests/gateway/text_mode/test_templates.py

test-recipes: setup ## Run the documented recipes with the real frameworks and clients
	$(RUN) --isolated --group recipes pytest -q -m recipes tests/recipes

test-semantic: setup ## Rank with the real small models, or with MODELS=--multilingual with all
	WEBSEAM_SEMANTIC_PATH=.tools/models $(RUN) webseam models $(MODELS)
	$(RUN) pytest -q -rs -m models tests/semantic

$(POSTGRES):
	micromamba create --yes --quiet --prefix "$@" -c conda-forge postgresql 'pgvector>=0.8'

test-postgres: setup $(POSTGRES) ## Run the site's tests on a real PostgreSQL; needs micromamba
	PATH="$(POSTGRES)/bin:$$PATH" $(RUN) pytest -q -m postgres tests/postgres
	PATH="$(POSTGRES)/bin:$$PATH" $(RUN) pytest -q -n auto --maxprocesses 8 --postgres tests/site

test-model: setup ## Ask a small real model 20 questions through the gateway; needs llama.cpp
	$(RUN) --group model python -m tests.model

test-windows: setup ## Use the wheels on Windows' Python; needs Wine, MinGW and micromamba
	$(RUN) pytest -q -m dist tests/windows

dist-test: setup ## Build the wheels, then install and use them outside the checkout
	$(RUN) pytest -q -m dist tests/dist

soak: setup ## Run 100,000 faulty fetches, then gateway requests; needs Chromium and Valkey
	$(RUN) python -m tests.benchmarks.soak_fetch
	$(RUN) python -m tests.benchmarks.soak_gateway

fuzz: setup ## Run the property tests with many fresh examples
	$(RUN) pytest -q -m hypothesis --hypothesis-profile=fuzz --timeout=0 -n auto --dist worksteal

train: setup ## Rebuild the extractor's weights: make train DATA=path/to/labelled/pages
	$(RUN) --group train python -m packages.extract.training "$(DATA)"

bench: bench-extract bench-manuals bench-reading bench-start ## All on reading: make bench DATA=path/to/labelled/pages

bench-extract: setup ## Measure extraction beside its peers; needs DATA
	$(RUN) --group bench python -m tests.benchmarks.extraction.bench "$(DATA)"
	$(RUN) --group bench python -m tests.benchmarks.extraction.metadata "$(DATA)"

bench-manuals: setup ## Measure loss and navigation on real manuals; needs apt-get
	$(RUN) python -m tests.benchmarks.extraction.manuals "$(MANUALS)"
	$(RUN) python -m tests.benchmarks.navigation "$(MANUALS)"

bench-reading: setup ## Measure read_many beside httpx with trafilatura; needs DATA
	$(RUN) --group bench python -m tests.benchmarks.reading "$(DATA)"

bench-rules: setup ## Measure what each group of extraction's rules is worth; needs DATA and apt-get
	$(RUN) --group bench python -m tests.benchmarks.extraction.ablation "$(DATA)" "$(MANUALS)"

bench-start: setup ## Measure cold starts beside trafilatura's command; needs DATA
	$(RUN) --group bench python -m tests.benchmarks.start "$(DATA)"

bench-browser: setup ## Measure rendering beside Playwright; needs Chromium and npm
	$(RUN) --group bench python -m tests.benchmarks.browser

bench-site: setup ## Measure a site's index on real manuals; needs apt-get
	$(RUN) python -m tests.benchmarks.sites "$(MANUALS)"
	$(RUN) python -m tests.benchmarks.sites "$(MANUALS)" python-django-doc --times 10

bench-pdfs: setup ## Measure the structure found in PDFs; needs apt-get and Chromium
	$(RUN) python -m tests.benchmarks.pdfs "$(MANUALS)"

bench-scans: setup ## Measure OCR on real pages; needs apt-get, and tesseract with chi_sim
	$(RUN) python -m tests.benchmarks.scans "$(MANUALS)"

bench-stores: setup $(POSTGRES) ## Measure the index in both stores; needs apt-get and micromamba
	PATH="$(POSTGRES)/bin:$$PATH" $(RUN) python -m tests.benchmarks.stores "$(MANUALS)"

bench-answers: setup ## Measure answers to questions beside plain BM25; needs QUESTIONS and apt-get
	$(RUN) python -m tests.benchmarks.answers "$(QUESTIONS)" "$(MANUALS)"

bench-gateway: setup ## Measure the gateway beside LiteLLM's proxy
	$(RUN) python -m tests.benchmarks.gateway
