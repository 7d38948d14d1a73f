PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint wheel bench studies

run: .venv/.installed
	$(BIN)/xrl dashboard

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

bench: .venv/.tools
	.ci/browser $(BIN)/python
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

# Rebuilds whatever artifacts/ lacks; from nothing, about an hour on two cores.
ALL_AGENTS := --variants allowed,penalized,masked,priced --seeds 3 --lean
studies: .venv/.installed
	$(BIN)/xrl run operator --out artifacts/operator $(ALL_AGENTS) --search-requests 60000000
	$(BIN)/xrl run paper --out artifacts/paper $(ALL_AGENTS) --search-requests 50000000
	$(BIN)/xrl run deeprmsa --out artifacts/deeprmsa --variants masked,priced --lean \
		--steps 32000000 --rows 1000000 --search-requests 250000000

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.tools: .venv/.installed .ci/requirements.txt
	$(BIN)/pip install -r .ci/requirements.txt
	touch $@
