# Everything here needs only Go, but for the C compiler behind `go test -race`,
# micromamba for `make mongod` and `make etcd`, npm for `make lint-js` and apt for `make browser`.

GOLANGCI_LINT_VERSION := 2.12.2
# Built on first use. Set GOLANGCI_LINT to use a copy that you already have.
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint

GORELEASER_VERSION := 2.11.2
GORELEASER ?= .tools/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser

MONGODB_VERSION := 8.3.7
MONGOD := .tools/mongodb-$(MONGODB_VERSION)/bin/mongod

ETCD_VERSION := 3.4.16
ETCD := .tools/etcd-$(ETCD_VERSION)/bin/etcd

TYPESCRIPT_VERSION := 7.1.2
BIOME_VERSION := 2.6.11
NPM_TOOLS := .tools/typescript-$(TYPESCRIPT_VERSION)-biome-$(BIOME_VERSION)
NPM_BIN := $(NPM_TOOLS)/node_modules/.bin
CONSOLE := cmd/veratown/internal/web/console
STARTER := cmd/veratown/internal/gamekit/starter
HAS_BROWSER := { command -v "$$VERATOWN_TEST_BROWSER" || command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null

TEST_JOBS ?= $(shell n=$$(getconf _NPROCESSORS_ONLN); echo $$((n > 4 ? n : 4)))

.PHONY: build test test-full soak teeth faults lint lint-js demo bench bench-all mongod etcd browser tools

# gRPC's trace page uses templates, whose reflection makes the linker keep every method.
build:
	CGO_ENABLED=0 go build -trimpath -tags grpcnotrace -o bin/veratown ./cmd/veratown
	CGO_ENABLED=0 go build -trimpath -o bin/veratown-catalog ./cmd/veratown-catalog

# A snapshot of a release in dist/: an archive for each platform, and SHA256SUMS.
# PLATFORMS picks some, as in `make dist PLATFORMS='linux/arm64 windows/amd64'`.
.PHONY: dist
dist: $(filter .tools/%,$(GORELEASER))
	sed '$(if $(PLATFORMS),s/targets: .*/targets: [$(subst /,_,$(PLATFORMS:=,))]/)' .goreleaser.yaml | \
		COMMIT=$$(git rev-parse --short HEAD) $(GORELEASER) release --config - --snapshot --clean --skip docker

# The linter runs vet. Some tests wait in wall time, so at least four packages run
# at once, and the one that waits longest starts first. Without GORACE,
# each process sleeps for a second as it exits.
test:
	GORACE="atexit_sleep_ms=0 $$GORACE" go test -race -vet=off -p $(TEST_JOBS) $(TEST_FLAGS) ./cmd/veratown/internal/cli ./...
	@[ -n "$$VERATOWN_TEST_MONGO_URL" ] || command -v mongod >/dev/null || ls .tools/mongodb-*/bin/mongod >/dev/null 2>&1 || \
		echo 'Skipped: every MongoDB test. Run `make mongod`, or set VERATOWN_TEST_MONGO_URL.'
	@command -v etcd >/dev/null || ls .tools/etcd-*/bin/etcd >/dev/null 2>&1 || echo 'Skipped: elections and failover. Run `make etcd`.'
	@$(HAS_BROWSER) || echo 'Skipped: the console in a browser. Run `make browser`, or set VERATOWN_TEST_BROWSER.'
	@[ -n "$$VERATOWN_TEST_ESDB_URL" ] || \
		echo 'EventStoreDB was tested against a stand-in. VERATOWN_TEST_ESDB_URL names a real server.'

# The same tests, with the long campaigns at full size: see internal/testkit/testsize.
test-full:
	VERATOWN_TEST_FULL=1 $(MAKE) test TEST_FLAGS='-timeout 30m'

# Faults with real processes, in about 45 minutes: see docs/developers/reliability.md.
# FAULTS picks some, as in `make faults FAULTS='Disk|Secrets'`.
faults: build
	VERATOWN_TEST_PROGRAM="$(CURDIR)/bin/veratown" go test -vet=off -v -count 1 -timeout 2h -run 'TestFault($(FAULTS))' ./internal/testkit/systemtest

SEEDS ?= 10000
FROM ?= 1

# The whole-town simulation, on every core: see docs/developers/reliability.md.
soak:
	cd actors && GOGC=400 go test -vet=off -count 1 -timeout 0 -run 'TestSimulation$$' -seeds $(SEEDS) -seed $(FROM)

# Breaks each rule on purpose, in an overlay, and checks that the simulation notices.
teeth:
	GOGC=400 go test -vet=off -count 1 -timeout 30m -v -run TestTeeth ./actors -teeth

tools: $(filter .tools/%,$(GOLANGCI_LINT)) $(NPM_BIN)/tsc $(if $(VERATOWN_TEST_MONGO_URL),,$(MONGOD)) $(ETCD)

# Installs MongoDB for the tests, and prints where it is.
mongod: $(MONGOD)
	@echo $(MONGOD)

# Installs etcd for the tests, and prints where it is.
etcd: $(ETCD)
	@echo $(ETCD)

lint: $(filter .tools/%,$(GOLANGCI_LINT))
	$(GOLANGCI_LINT) run ./...

# The starter game is checked by its own settings, and again with the others in TypeScript's default libraries.
# The prelude is one expression in brackets, which Biome's formatter would take away.
lint-js: $(NPM_BIN)/tsc
	$(NPM_BIN)/tsc --project $(CONSOLE)
	$(NPM_BIN)/tsc --project $(STARTER)/jsconfig.json
	$(NPM_BIN)/tsc --allowJs --checkJs --noEmit --strict actors/features/internal/games/prelude.js $(STARTER)/game.js $(wildcard games/*/*.js)
	$(NPM_BIN)/biome check --error-on-warnings

$(NPM_BIN)/tsc:
	npm install --prefix $(NPM_TOOLS) --ignore-scripts --no-audit --no-fund \
		typescript@$(TYPESCRIPT_VERSION) @biomejs/biome@$(BIOME_VERSION)

# Installs Debian's Chromium for the console's test, unless there is a browser.
browser:
	@$(HAS_BROWSER) || { \
		apt="$$([ "$$(id -u)" = 0 ] || echo sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq"; \
		$$apt update && $$apt install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io chromium; }

demo:
	@echo 'Building. The first time, this takes a few minutes.'
	go run ./cmd/veratown demo

# The headline figures beside their goals, as a table for docs/developers/performance.md.
bench: build
	VERATOWN_PROGRAM="$(CURDIR)/bin/veratown" go test -vet=off -timeout 40m -run '^$$' -bench Speed -benchtime 1x ./internal/testkit/bench

# One package at a time, as some benchmarks measure wall time.
bench-all: build
	VERATOWN_PROGRAM="$(CURDIR)/bin/veratown" go test -p 1 -timeout 1h -run '^$$' -bench . -skip Speed -benchmem ./...

$(MONGOD):
	@command -v micromamba >/dev/null || { echo 'Installing MongoDB needs micromamba. A mongod on PATH will do instead.' >&2; exit 1; }
	micromamba create -qy -p "$(CURDIR)/.tools/mongodb-$(MONGODB_VERSION)" -c conda-forge mongodb=$(MONGODB_VERSION) >&2

$(ETCD):
	@command -v micromamba >/dev/null || { echo 'Installing etcd needs micromamba. An etcd on PATH will do instead.' >&2; exit 1; }
	micromamba create -qy -p "$(CURDIR)/.tools/etcd-$(ETCD_VERSION)" -c conda-forge etcd=$(ETCD_VERSION) >&2

.tools/goreleaser-%/bin/goreleaser:
	{ command -v micromamba && micromamba create -qy -p "$(CURDIR)/.tools/goreleaser-$*" -c conda-forge goreleaser=$*; } || \
		GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/goreleaser/v2@v$*

# conda-forge's build saves compiling some 200 modules.
.tools/golangci-lint-%/bin/golangci-lint:
	{ command -v micromamba && micromamba create -qy -p "$(CURDIR)/.tools/golangci-lint-$*" -c conda-forge golangci-lint=$*; } || \
		GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
