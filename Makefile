# make book [SCALE=quick|standard|published] [PARAMS=file.yml] [REUSE=1]
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

ifdef SCALE
book: export INFANTLIB_SCALE := $(SCALE)
endif
ifdef PARAMS
book: export INFANTLIB_PARAMS := $(PARAMS)
endif
ifdef REUSE
book: export INFANTLIB_REUSE := $(REUSE)
endif

.PHONY: book test bench install clean

book: $(READY)
	$(BIN)/jupyter-book build --warningiserror --keep-going .

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

bench: $(READY)
	$(BIN)/python -m benchmarks

install: $(READY)

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || "$(PYTHON)" -c 'import sys, venv; \
	  sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11"); \
	  venv.create(".venv", symlinks=True, with_pip=True)'
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	touch $@
