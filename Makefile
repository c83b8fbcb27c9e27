# Each target does its own set-up, in .venv. Choose the interpreter with PYTHON=python3.12.
PYTHON ?= python3
OUT ?= out
SCREEN = $(if $(DISPLAY),,$(if $(shell command -v xvfb-run),xvfb-run --auto-servernum))
BIN := .venv/bin

# uv takes a quarter of pip's time, but does not read pip's settings. If you need those, say INSTALLER=pip.
INSTALLER ?= uv
pip := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
uv := $(pip) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
INSTALL := $($(INSTALLER))
ifeq ($(INSTALLER),uv)
export PATH := $(PATH):$(CURDIR)/$(BIN)
endif
# Tests start hundreds of processes, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test fixtures lint docs bench constraints

demo: .venv/base  ## seed qa-T04 into a local Label Studio, and say where to log in
	$(BIN)/seed label-studio --task qa-T04

test: .venv/dev
	@.ci/system-packages
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

fixtures: .venv/base  ## build all 60 tasks in OUT, check them against the lock, and prove them on two seeds
	$(BIN)/seed build --all --check --out $(OUT)
	$(BIN)/seed prove --all --out $(OUT)
	$(BIN)/seed prove --all --out $(OUT) --seed 21

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/base  ## write the task catalogue and the command reference
	$(BIN)/python docs/generate.py

bench: .venv/dev  ## about 40 minutes; napari's figures use a virtual screen if there is no real one
	@.ci/system-packages
	@status=0; for script in benchmarks/*.py; do \
		echo "== $$script"; $(SCREEN) $(BIN)/python $$script || status=1; \
	done; exit $$status

constraints: | $(BIN)/python  ## pin every dependency anew
	$(pip) uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra draw --extra dask --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "goldseed needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing goldseed into .venv ..."
	@$(INSTALL) --editable .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing goldseed, napari and the test tools into .venv ..."
	@$(INSTALL) --editable '.[dev,draw]'
	@touch $@ .venv/base
