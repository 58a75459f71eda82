# Everything here needs only Go, but for the C compiler behind `go test -race`,
# and micromamba for `make mongod`.

GOLANGCI_LINT_VERSION := 2.12.2
# Built on first use. Set GOLANGCI_LINT to use a copy that you already have.
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint

MONGODB_VERSION := 8.3.7
MONGOD := .tools/mongodb-$(MONGODB_VERSION)/bin/mongod

TEST_JOBS ?= $(shell n=$$(getconf _NPROCESSORS_ONLN); echo $$((n > 4 ? n : 4)))

.PHONY: build test test-full lint demo bench mongod tools

build:
	CGO_ENABLED=0 go build -trimpath -o bin/veratown ./cmd/veratown
	CGO_ENABLED=0 go build -trimpath -o bin/veratown-catalog ./cmd/veratown-catalog

# The linter runs vet. Some tests wait in wall time, so at least four packages run
# at once, and the one that waits longest starts first. Without GORACE,
# each process sleeps for a second as it exits.
test:
	GORACE="atexit_sleep_ms=0 $$GORACE" go test -race -vet=off -p $(TEST_JOBS) $(TEST_FLAGS) ./cmd/veratown/internal/cli ./...
	@[ -n "$$VERATOWN_TEST_MONGO_URL" ] || command -v mongod >/dev/null || ls .tools/mongodb-*/bin/mongod >/dev/null 2>&1 || \
		echo 'Skipped: every MongoDB test. Run `make mongod`, or set VERATOWN_TEST_MONGO_URL.'
	@[ -n "$$VERATOWN_TEST_ESDB_URL" ] || \
		echo 'EventStoreDB was tested against a stand-in. VERATOWN_TEST_ESDB_URL names a real server.'

# The same tests, with the long campaigns at full size: see internal/testsize.
test-full:
	VERATOWN_TEST_FULL=1 $(MAKE) test TEST_FLAGS='-timeout 30m'

tools: $(filter .tools/%,$(GOLANGCI_LINT)) $(if $(VERATOWN_TEST_MONGO_URL),,$(MONGOD))

# Installs MongoDB for the tests, and prints where it is.
mongod: $(MONGOD)
	@echo $(MONGOD)

lint: $(filter .tools/%,$(GOLANGCI_LINT))
	$(GOLANGCI_LINT) run ./...

demo:
	go run ./cmd/veratown demo

# One package at a time, as some benchmarks measure wall time.
bench:
	go test -p 1 -run '^$$' -bench . -benchmem ./...

$(MONGOD):
	@command -v micromamba >/dev/null || { echo 'Installing MongoDB needs micromamba. A mongod on PATH will do instead.' >&2; exit 1; }
	micromamba create -qy -p "$(CURDIR)/.tools/mongodb-$(MONGODB_VERSION)" -c conda-forge mongodb=$(MONGODB_VERSION) >&2

# conda-forge's build saves compiling some 200 modules.
.tools/golangci-lint-%/bin/golangci-lint:
	{ command -v micromamba && micromamba create -qy -p "$(CURDIR)/.tools/golangci-lint-$*" -c conda-forge golangci-lint=$*; } || \
		GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
