# Each target sets up what it needs, under .tools and .nox. ONLY=torch-1.12 picks stacks.
PYTHON ?= python3
NOX = PATH="$(CURDIR)/.tools/bin:$$PATH" .tools/bin/nox

.PHONY: test matrix demo lint harmless native benchmark clean

test matrix demo lint harmless native benchmark: .tools/ready
	$(NOX) --session $@ -- $(ONLY)

.tools/ready: requirements-dev.txt
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --requirement $<
	touch $@

clean:
	rm -rf .nox .tools build dist
