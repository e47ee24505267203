# make run     set up an environment, answer one case and sweep many
# make test    run the tests
# make lint    ruff, mypy and the direction of imports
# make docs    rewrite the output that the docs show
# make bench   measure the speed and memory targets

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint docs bench clean

run: $(VENV)/has-plot
	$(BIN)/vcbound inductive -N 1000 -h 10 -e 0.01 -r 0.2
	$(BIN)/vcbound sweep -N 1e3:1e6:log20 -h 5,10 -e 0.01 -r 0:0.3:0.05 -o bounds.csv

test: $(VENV)/has-test $(VENV)/has-examples $(VENV)/has-formats $(VENV)/has-models
	$(BIN)/pytest -q -n auto

lint: $(VENV)/has-lint $(VENV)/has-formats
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/has-plot
	$(BIN)/python docs/refresh.py

bench: $(VENV)/has-formats $(VENV)/has-models
	$(BIN)/python benchmarks/run.py

clean:
	rm -rf bounds.csv build dist examples/build

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# has-X marks an environment that holds vcbound with the extra X.
$(VENV)/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

# Two installs into one environment would race.
.NOTPARALLEL:
