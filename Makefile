CORPUS ?= demo
OUT ?= out/$(CORPUS)
DATA ?= $(wildcard ../shared/data)
RULES ?= rules
# The corpora that the shipped weights are learned from.
TRAINING ?= weps1:train scholars:train,email
# Scripts of benchmarks/. docs/speed.md lists them.
BENCH ?= extraction
PYTHON ?= python3

BIN := .venv/bin
INSTALLED := .venv/.installed
COMMON := --rules "$(RULES)" $(if $(DATA),--data "$(DATA)") $(ARGS)

.PHONY: extract evaluate learn watch test bench install

extract evaluate: $(INSTALLED)
	$(BIN)/personfacts $@ "$(CORPUS)" --out "$(OUT)" $(COMMON)

learn: $(INSTALLED)
	$(BIN)/personfacts learn $(TRAINING) --fresh $(COMMON)

watch: $(INSTALLED)
	$(BIN)/personfacts watch "$(CORPUS)" $(COMMON)

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadfile

bench: $(INSTALLED)
	for name in $(BENCH); do $(BIN)/python benchmarks/$$name.py $(if $(DATA),--data "$(DATA)") $(ARGS) || exit; done

install: $(INSTALLED)

# uv lives in the environment that it fills, so Python and make are all that a machine needs.
$(INSTALLED): pyproject.toml uv.lock
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/python -m pip install --quiet uv; }
	$(BIN)/uv sync --quiet --frozen --inexact
	$(BIN)/python -m compileall -q mln nlp personfacts
	touch $@
