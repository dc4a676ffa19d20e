PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
LIBRARIES := .venv-libraries
TRL := .venv-trl
# The demo runs this on the second core, while v0 compiles on the first.
COMPILE_V1 := $(BIN)/python -c 'import evaleco_env; evaleco_env.rollout(task="provider_v1", policies="rl:pretrained")'

.PHONY: demo test quick lint engine browser docs benchmark install-check lowest-check libraries-check trl-check

demo: $(INSTALLED)  ## Play the paper's baseline, train a v1 provider with PPO, and compare it on held-out seeds
	$(COMPILE_V1) 2>/dev/null & $(BIN)/evaleco run --condition baseline --seed 42 --out runs/demo --overwrite && wait
	$(BIN)/evaleco train --game v1

test: $(INSTALLED)  ## Every check that CI runs
	$(MAKE) --no-print-directory -j3 lint engine browser
	$(BIN)/pytest -q -n auto --dist worksteal

quick: $(INSTALLED)  ## The tests for the inner loop
	$(BIN)/pytest -q -n auto -m "not slow"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

engine: $(INSTALLED)  ## Compile once, and not in every test worker
	$(BIN)/python -c 'import evaleco_env; [evaleco_env.rollout(rounds=2, game=each) for each in ("v0", "v1")]'

browser: $(INSTALLED)
	.ci/install-chromium

docs: $(INSTALLED)  ## Write the generated reference again
	$(BIN)/python -m evaleco_env.apps.cli.reference docs

benchmark: $(INSTALLED)  ## Run every one, and then fail if any missed a target
	missed=0; for each in interfaces speed text start_up reproduce sweep_memory llm explorer server; do \
		$(BIN)/python benchmarks/$$each.py || missed=1; done; exit $$missed

install-check:  ## Use the last commit from a wheel and from a git URL, in clean environments
	$(PYTHON) .ci/install_check.py

lowest-check:  ## Test the last commit on the lowest versions that setup.cfg allows
	$(PYTHON) .ci/lowest_check.py

libraries-check: $(LIBRARIES)/installed  ## RLlib, rliable, marl-eval and cffconvert, whose versions clash with ours
	$(LIBRARIES)/bin/pytest -q tests/libraries/check.py

$(LIBRARIES)/installed: setup.cfg constraints.txt tests/libraries/requirements.txt
	$(PYTHON) -m venv $(LIBRARIES)
	$(LIBRARIES)/bin/pip install --quiet --no-compile -c constraints.txt torch
	$(LIBRARIES)/bin/pip install --quiet --no-compile -c constraints.txt -e . -r tests/libraries/requirements.txt
	$(LIBRARIES)/bin/pip install --quiet --no-deps id-marl-eval==0.0.4
	touch $@

trl-check: $(TRL)/installed  ## SFT and GRPO on the text environment, with a downloaded model
	$(TRL)/bin/pytest -q tests/trl/check.py

$(TRL)/installed: setup.cfg constraints.txt tests/trl/requirements.txt
	$(PYTHON) -m venv $(TRL)
	$(TRL)/bin/pip install --quiet --no-compile -c constraints.txt torch
	$(TRL)/bin/pip install --quiet --no-compile -c constraints.txt -e . -r tests/trl/requirements.txt
	touch $@

# torch goes in first, so that no other package's range picks its version.
$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt torch
	$(BIN)/pip install --quiet -c constraints.txt -e ".[train,llm,server,cluster,minari,dev]"
	touch $@
