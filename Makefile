PYTHON ?= python3
BIN := .venv/bin

.PHONY: run train test lint wheel lowest platforms gnpy bench studies

run: .venv/.installed
	$(BIN)/xrl dashboard

train: .venv/.train

test: .venv/.tools
	.ci/browser $(BIN)/python
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

wheel: .venv/.tools
	.ci/browser $(BIN)/python
	.ci/wheel $(PYTHON)

lowest: .venv/.tools
	.ci/lowest

platforms: .venv/.tools
	.ci/platforms

# GNPy needs an older pandas than the rest is tested with, so it gets an environment of its own.
gnpy: .venv/.gnpy
	.venv/gnpy/bin/python -m pytest tests/readers/test_gnpy_equipment.py

bench: .venv/.tools
	.ci/browser $(BIN)/python
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

# Builds whatever a shipped study lacks, by the settings in its manifest. Delete a study's results/
# to build it from nothing.
studies: .venv/.train
	for study in artifacts/*/; do $(BIN)/xrl run $$study --out $$study || exit; done
	$(BIN)/python .ci/thin_checkpoints.py

# All that the dashboard needs. Where a tested version has no wheel, as on Intel Macs, pip chooses.
# Training comes too if torch can be had without CUDA, but the dashboard opens either way.
.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	grep == requirements.txt >.venv/pins.txt
	$(BIN)/pip install --only-binary :all: -c .venv/pins.txt -e . || $(BIN)/pip install --prefer-binary -e .
	.ci/cpu-torch $(BIN)/python && $(BIN)/pip install -r requirements.txt \
		|| echo "Going on without torch. To train PPO agents, run: make train"
	touch $@

# On Linux, PyPI's torch is the last resort: it brings about 3 GB of CUDA, which we never use.
.venv/.train: .venv/.installed
	-.ci/cpu-torch $(BIN)/python
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.gnpy: pyproject.toml
	$(PYTHON) -m venv .venv/gnpy
	.venv/gnpy/bin/pip install -e '.[gnpy]' pytest hypothesis
	touch $@

.venv/.tools: .venv/.train .ci/requirements.txt
	$(BIN)/pip install -r .ci/requirements.txt
	touch $@
