PYTHON ?= python3
VENV ?= .venv
PIP_INSTALL = -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
BOUNDED = $(addprefix tests/,anomaly cluster kernels metrics neighbors recommender reduce rules verdict/test_auto.py)

.PHONY: demo extras test bounds lint bench docs pictures reference

demo: $(VENV)/installed
	$(VENV)/bin/untaught explore src/untaught/data/penguins.csv --ignore species

# Without these, the tests of the extras skip. PyTorch is large, so `test` does not ask for them.
extras: $(VENV)/installed-text $(VENV)/installed-images $(VENV)/installed-sql $(VENV)/installed-stats $(VENV)/installed-dask $(VENV)/installed-docs

test: $(VENV)/installed-test
	$(VENV)/bin/python -m pytest --numprocesses logical --maxprocesses 4 --dist loadfile

# The tests of the algorithms, with every kernel's indexing checked.
bounds: $(VENV)/installed-test
	NUMBA_BOUNDSCHECK=1 $(VENV)/bin/python -m pytest -p no:cacheprovider $(BOUNDED)

lint: $(VENV)/installed-test $(VENV)/installed-lint
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/ty check --python $(VENV) src
	$(VENV)/bin/lint-imports

# Those two settings would hold the peers' BLAS to a slower kernel.
bench: .venv-bench/installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE .venv-bench/bin/python -m benchmarks $(ONLY)

# A broken link or anchor is a warning, as is a page that docs/index.md does not list.
docs: $(VENV)/installed-docs
	rm -rf site
	$(VENV)/bin/python -m sphinx --quiet --fail-on-warning --conf-dir docs . site
	@echo "Open site/docs/index.html"

pictures: $(VENV)/installed-test
	$(VENV)/bin/python docs/draw_pictures.py

reference: $(VENV)/installed
	$(VENV)/bin/python docs/write_reference.py

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) --editable .
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(VENV)/bin/python $(PIP_INSTALL) --editable ".[$*]"
	touch $@

.venv-bench/installed: pyproject.toml constraints.txt benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(PIP_INSTALL) --editable ".[text]" --requirement benchmarks/peers.txt
	touch $@
