version: "2"

run:
  timeout: 10m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/veratown-bot/veratown]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - gomoddirectives
    - intrange
    - makezero
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    # Imports point one way: cmd -> actors, projections, audit -> events -> bc.
    depguard:
      rules:
        bc:
          files: ["${base-path}/bc/**"]
          list-mode: lax
          allow:
            - github.com/veratown-bot/veratown/bc
            - github.com/veratown-bot/veratown/internal
          deny:
            - pkg: github.com/veratown-bot/veratown
              desc: bc is the game as data, and knows nothing of the bot
        events:
          files: ["${base-path}/events/**"]
          list-mode: lax
          allow:
            - github.com/veratown-bot/veratown/bc
            - github.com/veratown-bot/veratown/events
            - github.com/veratown-bot/veratown/internal
          deny:
            - pkg: github.com/veratown-bot/veratown
              desc: events is below those who write and read them
        actors:
          files: ["${base-path}/actors/**"]
          deny:
            - pkg: github.com/veratown-bot/veratown/projections
              desc: actors never decide from a projection; have cmd inject a query
            - pkg: github.com/veratown-bot/veratown/internal/query/folds
              desc: actors never decide from a projection; have cmd inject a query
            - pkg: github.com/veratown-bot/veratown/cmd
              desc: cmd is the top layer
        projections:
          files: ["${base-path}/projections/**", "${base-path}/internal/query/**"]
          deny:
            - pkg: github.com/veratown-bot/veratown/actors
              desc: projections and audits read the log alone
            - pkg: github.com/veratown-bot/veratown/cmd
              desc: cmd is the top layer
        # internal/query builds on the projections, so the rule above holds for it.
        plumbing:
          files: ["${base-path}/internal/**", "!${base-path}/internal/testkit/**", "!${base-path}/internal/query/**"]
          deny:
            - pkg: github.com/veratown-bot/veratown/actors
              desc: internal is plumbing, below the actors
            - pkg: github.com/veratown-bot/veratown/projections
              desc: internal is plumbing, below the projections
            - pkg: github.com/veratown-bot/veratown/internal/query
              desc: internal is plumbing, below the queries
            - pkg: github.com/veratown-bot/veratown/cmd
              desc: cmd is the top layer
        contract:
          files: ["${base-path}/actors/features/**"]
          deny:
            - pkg: github.com/veratown-bot/veratown/actors/internal
              desc: a built-in feature uses actors/feature and actors/world, as any other does
        # Features share only these libraries. An external test imports the package that it tests.
        features:
          files: ["${base-path}/actors/features/internal/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/veratown-bot/veratown/actors/features/internal/casino/internal # the compiler keeps these to the casino
            - github.com/veratown-bot/veratown/actors/features/internal/deadline
            - github.com/veratown-bot/veratown/actors/features/internal/gather
            - github.com/veratown-bot/veratown/actors/features/internal/owed
            - github.com/veratown-bot/veratown/actors/features/internal/relay
          deny:
            - pkg: github.com/veratown-bot/veratown/actors/features/internal
              desc: no feature imports another; go through actors/feature
        fx:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - pkg: go.uber.org/fx
              desc: only cmd knows how the program is wired
            - pkg: go.uber.org/dig
              desc: only cmd knows how the program is wired
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      disabled-checks: [ifElseChain]
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The default set, less the five checks that build SSA for every dependency.
      # govet's assign and unusedresult cover the common cases of SA4018 and SA4017.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -S1011, -SA4017, -SA4018, -SA4023, -SA5012]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,*testing.B,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: errorf
        # The interface documents a method that only implements it.
        - name: exported
          arguments: [disableChecksOnMethods]
        - name: file-length-limit
          arguments: [{max: 500}]
          exclude: [TEST]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-declaration

  exclusions:
    rules:
      # A deferred clean-up has nobody to tell. Writers check Close themselves.
      - linters: [errcheck]
        source: '^\s*defer .*\.(Close|Rollback)\(\)'
