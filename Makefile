PYTHON ?= python3
VENV ?= .venv
PIP_INSTALL = -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo extras test lint bench pictures

demo: $(VENV)/installed
	$(VENV)/bin/untaught explore src/untaught/data/penguins.csv

# Without these, the tests of the pretrained models are skipped. PyTorch is large, so `test` does not ask for them.
extras: $(VENV)/installed-text $(VENV)/installed-images $(VENV)/installed-map

test: $(VENV)/installed-test
	$(VENV)/bin/python -m pytest

lint: $(VENV)/installed-test $(VENV)/installed-lint
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/ty check --python $(VENV) src
	$(VENV)/bin/lint-imports

# Those two settings would hold the peers' BLAS to a slower kernel.
bench: .venv-bench/installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE .venv-bench/bin/python -m benchmarks $(ONLY)

pictures: $(VENV)/installed-test
	$(VENV)/bin/python docs/draw_pictures.py

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) --editable .
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(VENV)/bin/python $(PIP_INSTALL) --editable ".[$*]"
	touch $@

.venv-bench/installed: pyproject.toml constraints.txt benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(PIP_INSTALL) --editable . --requirement benchmarks/peers.txt
	touch $@
