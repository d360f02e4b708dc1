# Each target sets up what it needs, under .tools and .nox. ONLY=torch-1.12 picks stacks, or packages for `tables`.
PYTHON ?= python3
NOX = PATH="$(CURDIR)/.tools/bin:$$PATH" .tools/bin/nox
TARGETS = quick test matrix harmless native lint benchmark demo crashes reference tables recordings replay old-suites
TARGETS += gpu gpu-wheels

.PHONY: $(TARGETS) clean system-packages

$(TARGETS): .tools/ready
	$(NOX) --session $@ -- $(ONLY)

# `make gpu` needs no network where `make gpu-wheels` has left that folder.
ifneq ($(wildcard gpu-wheels/*.whl),)
gpu: export PIP_NO_INDEX = 1
gpu: export PIP_FIND_LINKS = $(CURDIR)/gpu-wheels
gpu: export UV_OFFLINE = 1
gpu: export UV_FIND_LINKS = $(CURDIR)/gpu-wheels
endif

test matrix: system-packages

system-packages:
	tools/system-packages.sh

.tools/ready: requirements-dev.txt
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --requirement $<
	touch $@

clean:
	rm -rf .nox .tools build dist
