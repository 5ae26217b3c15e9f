GO ?= go
PREFIX ?= /usr/local
# `make toolchains` installs here what the system's packages do not have.
TOOLCHAINS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ortbuild-toolchains
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

ORTBUILD := $(CURDIR)/bin/ortbuild
export PATH := $(PATH):$(TOOLCHAINS)/bin:$(TOOLCHAINS)/cuda/bin
export CMAKE ?= $(wildcard $(TOOLCHAINS)/cmake/bin/cmake)

.PHONY: build demo test test-race lint toolchains install clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags '-s -w -X ortbuild/internal/cli.release=$(VERSION)' -o $(ORTBUILD) .

demo: build
	$(ORTBUILD) test -S testdata/demo -B out/demo
	out/demo/tokenize 'Hello, world! Fast builds, never stale.'

test: build
	ORTBUILD_TEST_BINARY=$(ORTBUILD) $(GO) test -trimpath -timeout 30m ./...

test-race:
	$(GO) build -race -o bin/race/ortbuild .
	ORTBUILD_TEST_BINARY=$(CURDIR)/bin/race/ortbuild $(GO) test -race -timeout 60m ./...

lint:
	$(GO) vet -trimpath ./...
	golangci-lint run
	shellcheck .ci/run .ci/toolchains
	actionlint docs/github-workflow.yml

toolchains:
	.ci/toolchains $(TOOLCHAINS)

install: build
	install -d $(DESTDIR)$(PREFIX)/bin
	install -m 755 $(ORTBUILD) $(DESTDIR)$(PREFIX)/bin/ortbuild

clean:
	rm -rf bin dist out
