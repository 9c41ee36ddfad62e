PYTHON ?= python3
BIN := .venv/bin
CLIENT := services/hermes_web/client
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock
# An editable install leaves our own sources uncompiled, and not every Python is allowed to do that later.
COMPILE := $(BIN)/python -m compileall -q -x node_modules shared services

.PHONY: demo install test test-bounds test-training test-all lint client client-check generated lock servers servers-stop

demo: .venv/installed  ## Set up, and open a fictional sample
	$(BIN)/hermes demo

install: .venv/installed  ## Set up .venv/bin/hermes

test: .venv/installed-dev  ## The tests that need only Python
	$(BIN)/pytest

test-bounds: .venv/installed-dev  ## The kernels' tests again, with every array index checked
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest $(addprefix tests/,nlp times linking sentiment topics facts quotations stories kb)

test-training: .venv/installed-training  ## Run every training script on made-up data
	$(BIN)/pytest -m "" tests/training

test-all: .venv/installed-training $(CLIENT)/node_modules servers  ## Every test, with servers and a browser
	$(BIN)/pytest -m "" $(PYTEST_ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

client: .venv/installed $(CLIENT)/node_modules  ## Build the web page into the package; needs Node 20
	cd $(CLIENT) && npm run build

client-check: .venv/installed $(CLIENT)/node_modules  ## Its types and style, and that the built page is current
	cd $(CLIENT) && npm run check

generated: .venv/installed  ## Rewrite the files that tests check for staleness
	$(BIN)/python -m hermes.messages.schemas schemas
	$(BIN)/python -m hermes_cli.reference docs

lock: $(BIN)/uv  ## Rewrite requirements.lock after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev --group training --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock pyproject.toml

servers: .venv/installed-dev  ## Start Kafka, HBase and Elasticsearch on 127.0.0.1; needs Java 17 and Maven
	$(BIN)/python -m deploy.servers start

servers-stop: .venv/installed-dev
	$(BIN)/python -m deploy.servers stop

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hermes needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock uv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable ".[cluster,parquet]" --group dev
	@$(COMPILE)
	@touch $@ .venv/installed

# On Linux the usual PyTorch brings gigabytes of CUDA. UV_TORCH_BACKEND=cpu takes the build without it from PyTorch's index.
.venv/installed-training: .venv/installed-dev
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock --group training
	@touch $@

$(CLIENT)/node_modules: $(CLIENT)/package-lock.json
	cd $(CLIENT) && npm ci --no-audit --no-fund
	@touch $@
