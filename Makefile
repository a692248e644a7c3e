PYTHON ?= python3
UV := .tools/bin/uv
# Inexact, so that extras which were installed by hand stay.
SYNC := $(UV) sync --frozen --inexact --python "$$(.tools/bin/python -c 'import sys; print(sys._base_executable)')"

.PHONY: demo install test lint bench deep-env

demo: install
	.venv/bin/sightbench demo

install: $(UV)
	$(SYNC) --quiet

test: $(UV)
	$(SYNC) --quiet --all-groups --extra heif --extra surf
	.venv/bin/pytest -n 2 --dist worksteal -m "not slow"

lint: export SIGHTBENCH_HOME := $(CURDIR)/.tools/lint-home
lint: $(UV)
	$(SYNC) --quiet --all-groups --extra heif --extra surf
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/sightbench makemigrations --check --dry-run

bench: $(UV) deep-env
	$(SYNC) --quiet --all-groups --extra heif --extra surf
	.venv/bin/python -m benchmarks $(SUITES)

# PyPI's PyTorch is a CUDA build of several GB, so the CPU build comes from conda-forge.
deep-env: $(UV)
	test -x .venv-deep/bin/python || micromamba create --quiet --yes --prefix "$(CURDIR)/.venv-deep" \
	  --channel conda-forge python=3.11 pytorch-cpu 'torchvision=*=cpu*'
	$(UV) export --quiet --frozen --no-hashes --extra deep --group test --output-file .tools/deep.txt \
	  --prune torch --prune torchvision --prune mlcroissant --prune schemathesis \
	  --prune playwright --prune axe-playwright-python
	$(UV) pip install --quiet --python .venv-deep/bin/python --no-deps --requirements .tools/deep.txt

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
