GO ?= go
PREFIX ?= /usr/local
# `make toolchains` installs here what the system's packages do not have.
TOOLCHAINS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ortbuild-toolchains
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

ORTBUILD := $(CURDIR)/bin/ortbuild
export PATH := $(PATH):$(TOOLCHAINS)/bin:$(TOOLCHAINS)/cuda/bin
export CMAKE ?= $(wildcard $(TOOLCHAINS)/cmake/bin/cmake)

export CGO_ENABLED := 0
# The tags leave out the flag library's Markdown renderer and gRPC's debug pages, which would add to every start.
export GOFLAGS := -trimpath -buildvcs=false -tags=urfave_cli_no_docs,grpcnotrace

.PHONY: conformance build demo test test-race test-long test-oracle test-remote bench bench-matrix lint docs toolchains install install-data dist clean

build:
	$(GO) build -ldflags '-s -w -X ortbuild/internal/cli.release=$(VERSION)' -o "$(ORTBUILD)" .

demo: build
	"$(ORTBUILD)" test -S testdata/demo -B out/demo
	out/demo/tokenize 'Hello, world! Fast builds from your own CMake files.'

# -count 1, because Go's test cache cannot see that the binary under test changed.
test: build
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" $(GO) test -count 1 -timeout 30m ./...

test-race: export CGO_ENABLED := 1
test-race:
	$(GO) build -race -o bin/race/ortbuild .
	ORTBUILD_TEST_BINARY="$(CURDIR)/bin/race/ortbuild" $(GO) test -count 1 -race -timeout 60m ./...

test-long: build
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" $(GO) test -count 1 -timeout 60m -run TestIncrementalEqualsClean ./internal/test/e2e -incremental.rounds 500
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" $(GO) test -count 1 -timeout 60m -run TestNoFileLostNoSecretWritten ./internal/test/e2e -safety.rounds 1500

# Holds the scripts' expectations to CMake itself.
test-oracle: build
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" ORTBUILD_TEST_ORACLE="$(or $(CMAKE),$(error needs CMake: run make toolchains, or set CMAKE))" \
		$(GO) test -count 1 -timeout 30m -run '^TestScript$$' ./internal/test/e2e

# Starts Bazel's reference worker on loopback.
test-remote: build
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" $(GO) test -count 1 -v -run TestRealServer ./orchestrator/internal/build/remote -real-server

# For example: make bench BENCH='-trees 2000 -rows nothing,edit'
bench: build
	$(GO) run ./internal/test/bench -ortbuild "$(ORTBUILD)" $(BENCH)
	$(if $(BENCH),,$(if $(wildcard $(HOSTS)),$(MAKE) bench-matrix))

# The matrix row needs the conformance suite's small project, which is not part of this repository.
HOSTS := ../shared/conformance/hosts.py
SWITCHES := $(addprefix OCOS_ENABLE_,TF_STRING GPT2_TOKENIZER SPM_TOKENIZER BERT_TOKENIZER BLINGFIRE MATH DLIB AUDIO)
bench-matrix: build
	rm -rf out/extensions-host
	$(GO) run ./internal/test/bench -ortbuild "$(ORTBUILD)" -rows matrix -switches '$(SWITCHES)' -edit base/ocos.cc \
		-trees "$$(python3 $(HOSTS) extensions out/extensions-host)"

conformance: build
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" $(GO) test -tags corpus,urfave_cli_no_docs,grpcnotrace -count 1 -timeout 120m -v -run 'TestCorpus|TestFinders' ./internal/test/oracle

PYTHON_SOURCES := orchestrator/internal/deliver/pyhook/python
# golangci-lint finds cached results by content, but they name files by absolute path. Served to a checkout
# elsewhere, they are filtered against the wrong files, or ones that are gone. So each path has its own cache.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/out/lint-cache$(CURDIR)
lint:
	$(GO) vet ./...
	golangci-lint run
	ruff check --no-cache $(PYTHON_SOURCES)
	mypy --strict --cache-dir /dev/null $(PYTHON_SOURCES)
	shellcheck .ci/*
	actionlint docs/github-workflow.yml .github/workflows/*.yml

docs: build
	ORTBUILD_TEST_BINARY="$(ORTBUILD)" $(GO) test -run TestGeneratedDocs ./internal/test/e2e -update

toolchains:
	.ci/toolchains $(TOOLCHAINS)

install: install-data
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/ortbuild "$(DESTDIR)$(PREFIX)/bin/ortbuild"

# After `make`, `sudo make install` builds nothing, so root needs no Go.
bin/ortbuild: go.mod go.sum $(shell find main.go internal orchestrator fetch toolchain platforms -name testdata -prune -o -type f -print)
	$(MAKE) build

SHARE = "$(DESTDIR)$(PREFIX)/share"
install-data: bin/ortbuild
	install -d $(foreach folder,man/man1 doc/ortbuild/docs bash-completion/completions zsh/site-functions fish/vendor_completions.d,$(SHARE)/$(folder))
	umask 022; bin/ortbuild manual >$(SHARE)/man/man1/ortbuild.1
	umask 022; bin/ortbuild completion bash >$(SHARE)/bash-completion/completions/ortbuild
	umask 022; bin/ortbuild completion zsh >$(SHARE)/zsh/site-functions/_ortbuild
	umask 022; bin/ortbuild completion fish >$(SHARE)/fish/vendor_completions.d/ortbuild.fish
	install -m 644 README.md CHANGELOG.md $(SHARE)/doc/ortbuild
	install -m 644 docs/* $(SHARE)/doc/ortbuild/docs
	find testdata/demo -name out -prune -o -type f -print | while read -r file; do \
		to=$(SHARE)/doc/ortbuild/$${file#testdata/}; install -d "$${to%/*}" && install -m 644 "$$file" "$$to" || exit; done

dist:
	.ci/dist $(VERSION)

clean:
	rm -rf bin dist out
