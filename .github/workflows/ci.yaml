name: CI

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: 1.26.x}
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /home/runner/.local/bin/micromamba}
      - run: .ci/run

  # Each system builds for both its processors, and runs the demo.
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run: {shell: bash}
    env:
      CGO_ENABLED: "0"
      GOFLAGS: -trimpath -tags=grpcnotrace
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: 1.26.x}
      - run: GOARCH=amd64 go build -o bin/amd64/ ./cmd/...
      - run: GOARCH=arm64 go build -o bin/arm64/ ./cmd/...
      - run: go test ./internal/private
      - run: '"bin/$(go env GOARCH)/veratown" demo --once'
