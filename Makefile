PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
# pip would compile on one core, and the libraries' own tests too, which are half of their code.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable
COMPILE := $(BIN)/python -m compileall -qq -j0 -x '/tests/' .venv/lib

.PHONY: demo picture report report-fate report-tempo fixes setup test test-end-to-end lint notebooks bench weights lab site web test-web lint-web clean bytecode

demo: setup  ## Can a sloop beat a galleon?
	$(BIN)/weathergage battle sloop galleon

# Side by side, as a training uses only one core. Only the slower one draws its progress.
report: setup  ## The reference report for both systems
	@$(MAKE) --no-print-directory -j2 report-fate report-tempo

report-fate: setup
	TERM=dumb $(BIN)/weathergage report reports/fate.toml --out reports

report-tempo: setup
	$(BIN)/weathergage report reports/tempo.toml --out reports/tempo

fixes: fixes-fate fixes-tempo  ## The house rules that the reference report recommends: five minutes or so

fixes-%: setup
	$(BIN)/weathergage tune --study reports/$*.toml --effort normal -n 20000 --time 1800 --out reports/fixes/$*.toml

setup: .venv/.ready  ## A virtual environment with weathergage in it

test: .venv/.dev bytecode  ## The tests, in about two minutes on two cores
	$(PYTEST) -m "not end_to_end"

test-end-to-end: .venv/.dev bytecode  ## The rest: the docs' examples, long commands and trainings, the wheel, a cluster, a new system
	$(PYTEST) -m end_to_end

lint: .venv/.dev  ## ruff, mypy and import-linter
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

site: web/node_modules/.ready web/.wheels/.ready  ## The web page, in web/dist. It needs Node 20.19 or later
	npm --prefix web run build

web: site  ## The same, served on this machine
	npm --prefix web run serve

picture: .venv/.dev site  ## The README's picture of an answer
	$(BIN)/python -m web.build.picture docs/answer.png

test-web: .venv/.dev site  ## The page's tests: its state alone, and then all of it in Chromium and WebKit
	npm --prefix web test
	$(BIN)/pytest web/tests

lint-web: web/node_modules/.ready  ## biome and tsc
	npm --prefix web run lint

notebooks: .venv/.dev  ## Run the notebooks, and keep their outputs
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python notebooks/run.py

bench: .venv/.dev bytecode $(if $(filter browser,$(or $(ONLY),browser)),site)  ## Speed and memory, as ratios; ONLY="duel solver" picks some
	$(BIN)/python -m benchmarks $(ONLY)

weights: weights-fate-duel weights-fate-fleet weights-tempo-duel weights-tempo-fleet  ## Train the expert's starting weights further: two hours each

weights-%: .venv/.ready
	$(BIN)/python -m weathergage._weights $(subst -, ,$*)

lab: .venv/.lab  ## JupyterLab, in notebooks/
	$(BIN)/jupyter lab notebooks

clean:
	rm -rf .venv web/node_modules web/.wheels web/dist

# As an installed copy has. Under PYTHONDONTWRITEBYTECODE, each command would compile it anew.
bytecode: .venv/.ready
	$(BIN)/python -m compileall -q sim analysis weathergage

# The last step compiles the solver, once, so that no later command waits for it.
.venv/.ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "weathergage needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	$(COMPILE)
	$(BIN)/weathergage solve sloop:optimal sloop --set max_rounds=1 > /dev/null
	touch $@

.venv/.dev .venv/.lab: .venv/.%: .venv/.ready
	$(INSTALL) ".[$*]"
	$(COMPILE)
	touch $@

web/node_modules/.ready: web/package-lock.json
	npm --prefix web ci --no-audit --no-fund
	touch $@

# Only pip is needed, so that building the page does not wait for numba.
web/.wheels/.ready: web/wheels.txt
	rm -rf web/.wheels
	$(PYTHON) -m venv web/.wheels/pip
	web/.wheels/pip/bin/pip download --quiet --dest web/.wheels --require-hashes -r $< \
		--no-deps --only-binary=:all: --python-version 3.14 \
		--platform pyemscripten_2026_0_wasm32 --platform manylinux2014_x86_64
	touch $@
