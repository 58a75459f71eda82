# A pushed tag publishes this: see .github/workflows/release.yaml. `make dist` makes the archives alone.
version: 2
project_name: veratown

builds:
  - &program
    id: veratown
    main: ./cmd/veratown
    binary: veratown
    # `make dist PLATFORMS=…` replaces this line.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [grpcnotrace]
    ldflags:
      - -s -w -X github.com/veratown-bot/veratown/cmd/veratown/internal/cli.releaseVersion=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: veratown-catalog
    main: ./cmd/veratown-catalog
    binary: veratown-catalog

archives:
  - name_template: veratown_v{{ .Version }}_{{ .Os }}_{{ .Arch }}
    wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - LICENSE*
      - docs
      - games/*.yaml
      - games/*/**
      # By name, because a checkout's deploy/ may hold a town's passwords.
      - deploy/{Dockerfile,Dockerfile.dockerignore,compose.yaml,cluster.conf,veratown.service}

snapshot:
  # GoReleaser does not find the commit in a clone that has no remote.
  version_template: '{{ .Version }}-snapshot-{{ envOrDefault "COMMIT" .ShortCommit }}'

checksum:
  name_template: SHA256SUMS

dockers:
  - &image
    ids: [veratown]
    goarch: amd64
    use: buildx
    dockerfile: deploy/Dockerfile
    image_templates: ["{{ .Env.IMAGE }}:v{{ .Version }}-amd64"]
    build_flag_templates:
      - --platform=linux/amd64
      - &prebuilt --build-arg=VERATOWN_FROM=binary
      - &source --label=org.opencontainers.image.source={{ .GitURL }}
      - &plain --provenance=false # a manifest can list only plain images
  - <<: *image
    goarch: arm64
    image_templates: ["{{ .Env.IMAGE }}:v{{ .Version }}-arm64"]
    build_flag_templates: [--platform=linux/arm64, *prebuilt, *source, *plain]

docker_manifests:
  - name_template: "{{ .Env.IMAGE }}:v{{ .Version }}"
    image_templates: &images
      - "{{ .Env.IMAGE }}:v{{ .Version }}-amd64"
      - "{{ .Env.IMAGE }}:v{{ .Version }}-arm64"
  - name_template: "{{ .Env.IMAGE }}:latest"
    image_templates: *images
    skip_push: auto # not for a tag such as v1.0.0-rc1

changelog:
  disable: true

release:
  prerelease: auto
  header: |
    Unpack the archive for your system (`darwin` is macOS), and start `veratown`.
    Before you upgrade, read `CHANGELOG.md` in it. The container image is `{{ .Env.IMAGE }}:v{{ .Version }}`.
