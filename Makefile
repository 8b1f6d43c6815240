PYTHON ?= python3
BIN := .venv/bin
DEMO := --store .venv/demo.db

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/tkr index examples/posts.jsonl examples/thread.csv $(DEMO)
	$(BIN)/tkr concepts OsselbyFlood PetrelLaunch $(DEMO)
	$(BIN)/tkr ask "Who is the mayor of Osselby?" -n 1 $(DEMO)
	$(BIN)/tkr ask "Which river is this?" --tweet "It is over the bridge again #OsselbyFlood" -n 1 $(DEMO)
	$(BIN)/tkr ask "What will she lead?" --post 203 -n 1 $(DEMO)
	$(BIN)/tkr answer examples/questions.jsonl -o .venv/demo-answers.jsonl --overwrite $(DEMO)
	$(BIN)/tkr evaluate .venv/demo-answers.jsonl examples/questions.jsonl

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[web]"
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
