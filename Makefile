# make book [SCALE=quick|standard|published] [PARAMS=file.yml] [REUSE=1] [PYTHON=/path/to/python]
PYTHON ?= python3.14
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

.PHONY: book test bench install clean FORCE

book: $(READY)
	$(BIN)/jupyter-book build --warningiserror --keep-going .

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

bench: $(READY)
	$(INSTALL) --requirement benchmarks/requirements.txt --constraint requirements.txt
	$(BIN)/python -m benchmarks

install: $(READY)

clean:
	rm -rf _build

# Prints which Python this is, if the pins fit it: h5py has no wheels for 3.15, and networkx refuses 3.14.1.
IDENTIFY := -c 'import os, sys; v = sys.version_info[:3]; \
  v[:2] == (3, 14) and v != (3, 14, 1) or sys.exit( \
    "This is Python %d.%d.%d. The pinned versions need Python 3.14, but not 3.14.1. " % v \
    + "Name another, as in: make PYTHON=/path/to/python3.14"); \
  print(sys.version, os.path.realpath(sys.base_prefix))'
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
FILL := $(INSTALL) --requirement requirements.txt && $(INSTALL) --no-deps --editable . && touch $(READY)

# .venv is kept if its Python runs and fits, unless PYTHON names another.
KEPT := $(shell $(BIN)/python $(IDENTIFY) 2>/dev/null)
ifneq ($(origin PYTHON),file)
ifneq ($(KEPT),$(shell "$(PYTHON)" $(IDENTIFY) 2>/dev/null))
KEPT :=
endif
endif

ifdef KEPT
$(READY): requirements.txt pyproject.toml
	@$(BIN)/python -c 'import pip' 2>/dev/null || $(BIN)/python -m ensurepip
	$(FILL)
else
# An earlier .venv stands aside, and returns if the new one fails.
$(READY): FORCE
	@"$(PYTHON)" $(IDENTIFY) >/dev/null
	@echo "Installing the pinned versions in a new .venv. For the platforms, see book/guide/limits.md."
	@rm -rf .venv-earlier; [ ! -e .venv ] || mv .venv .venv-earlier || exit; \
	  trap '[ -e $@ ] || { rm -rf .venv; [ ! -e .venv-earlier ] || mv .venv-earlier .venv; }; rm -rf .venv-earlier' EXIT; \
	  trap 'exit 1' HUP INT TERM; \
	  "$(PYTHON)" -m venv .venv && $(FILL)
.PRECIOUS: $(READY)
endif
