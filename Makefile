# Every target sets up what it needs in .venv/. `make help` lists them.

BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready
PEERS := .venv-peers
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
# Without conda it must be 3.13, the last Python for which pip can install gensim.
PYTHON ?= $(shell for one in python3 python3.13; do \
  $$one -c 'import sys; sys.exit(sys.version_info[:2] != (3, 13))' 2>/dev/null && echo $$one && break; done)
TORCH := $(shell sed -n 's/.* torch==//p' environment.yml)
RUN = "$(BIN)/topicstudy" run $(if $(JOBS),--jobs "$(JOBS)")

export PATH := $(BIN):$(PATH)
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: all demo lab test lint docs bench binder-links clean help

all: $(READY)  ## Reproduce the papers, or run the demo if their data is out of reach. Options: STUDY=name JOBS=n
	$(RUN) $(if $(STUDY),"$(STUDY)",paper --fallback demo)

demo: $(READY)  ## Run the small study that needs no data
	$(RUN) demo

lab: $(READY)  ## Open the notebooks in JupyterLab
	"$(BIN)/jupyter" lab --FileContentsManager.preferred_dir="$(CURDIR)/notebooks"

test: $(READY)  ## Run the tests
	"$(BIN)/pytest"

lint: $(READY)  ## Check style and types
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

docs: $(READY)  ## Write the parameter cells and the manual's tables from lib/topicstudy/settings.py
	"$(BIN)/python" .ci/derive_docs.py

bench: $(PEERS)/.ready  ## Time every stage beside its peers, into docs/performance.md. Option: STAGES="lda ..."
	$(PEERS)/bin/python benchmarks/run.py $(STAGES)

binder-links:  ## Write the Binder links into the README. Option: URL=the repository's address
	python3 .ci/binder_links.py $(if $(URL),"$(URL)")

clean:  ## Remove executed notebooks and cached fits. Figures, downloads and coding sheets stay
	rm -rf build data/cache

help:  ## Show this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

$(READY): environment.yml pyproject.toml
ifeq ($(CONDA),)
	@test -n "$(PYTHON)" || { echo "topicstudy needs Miniforge (which brings Python 3.14), or else Python 3.13. Install one, and run make again."; exit 1; }
	"$(PYTHON)" -m venv --clear .venv
	"$(BIN)/pip" install --quiet --editable ".[cluster,dev]"
	"$(BIN)/pip" install --quiet torch==$(TORCH) --editable ".[embeddings]" || \
	  echo "PyTorch $(TORCH) cannot be installed here (it needs macOS 14 or later). All but BERTopic will work."
else
	rm -rf .venv
	CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(CONDA)" env create --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
endif
	touch $@

$(PEERS)/.ready: $(READY) benchmarks/requirements.txt
	@test -n "$(CONDA)" || { echo "make bench needs micromamba, mamba or conda, to install MALLET."; exit 1; }
	rm -rf $(PEERS)
	"$(BIN)/python" -m venv --system-site-packages $(PEERS)
	$(PEERS)/bin/pip install --quiet --requirement benchmarks/requirements.txt
	"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/$(PEERS)/mallet" --override-channels --channel conda-forge mallet=2.0.8
	touch $@
