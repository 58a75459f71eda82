# Everything here needs only Go, but for the C compiler behind `go test -race`.

GOLANGCI_LINT_VERSION := 2.12.2
# Built on first use. Set GOLANGCI_LINT to use a copy that you already have.
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint

.PHONY: build test lint demo bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/veratown ./cmd/veratown

test:
	go test -race ./...

lint: $(filter .tools/%,$(GOLANGCI_LINT))
	$(GOLANGCI_LINT) run ./...

demo:
	go run ./cmd/veratown demo

# One package at a time, as some benchmarks measure wall time.
bench:
	go test -p 1 -run '^$$' -bench . -benchmem ./...

# conda-forge's build saves compiling some 200 modules.
.tools/golangci-lint-%/bin/golangci-lint:
	{ command -v micromamba && micromamba create -qy -p "$(CURDIR)/.tools/golangci-lint-$*" -c conda-forge golangci-lint=$*; } || \
		GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
