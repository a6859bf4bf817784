version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - ginkgolinter
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    # Imports run one way: cmd > conformance > clusters > fakes > sim, and conformance > scenarios, reports.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/sim, desc: internal is below every other folder}
            - &fakes {pkg: github.com/seatrial/seatrial/fakes, desc: imports run one way}
            - &clusters {pkg: github.com/seatrial/seatrial/clusters, desc: imports run one way}
            - &scenarios {pkg: github.com/seatrial/seatrial/scenarios, desc: only conformance and cmd know scenarios}
            - &reports {pkg: github.com/seatrial/seatrial/reports, desc: only conformance and cmd know reports}
            - &conformance {pkg: github.com/seatrial/seatrial/conformance, desc: imports run one way}
            - &reference {pkg: github.com/seatrial/seatrial/reference, desc: the harness treats the reference as a stranger}
        sim:
          files: ["${base-path}/sim/**", "!$test"]
          deny: [*fakes, *clusters, *scenarios, *reports, *conformance, *reference]
        fakes:
          files: ["${base-path}/fakes/**", "!$test"]
          deny: [*clusters, *scenarios, *reports, *conformance, *reference]
        clusters:
          files: ["${base-path}/clusters/**", "!$test"]
          deny: [*scenarios, *reports, *conformance, *reference]
        scenarios:
          files: ["${base-path}/scenarios/**", "!$test"]
          deny: [*fakes, *clusters, *reports, *conformance, *reference]
        reports:
          files: ["${base-path}/reports/**", "!$test"]
          deny: [*fakes, *clusters, *scenarios, *conformance, *reference]
        conformance:
          files: ["${base-path}/conformance/**", "!${base-path}/conformance/ginkgoadapter/**", "!$test"]
          deny:
            - *reference
            - {pkg: github.com/seatrial/seatrial/clusters/kind, desc: importing conformance must not pull in kind}
            - {pkg: github.com/onsi, desc: importing conformance must not pull in Ginkgo}
        plain-run:
          files: ["${base-path}/conformance/*.go", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/conformance/explore, desc: a plain run does not depend on the search}
            - {pkg: github.com/seatrial/seatrial/conformance/internal/generate, desc: a plain run does not depend on the search}
        reference:
          files: ["${base-path}/reference/**", "!$test"]
          deny:
            - {pkg: github.com/seatrial/seatrial/internal, desc: the reference gets no privilege}
            - {pkg: github.com/seatrial/seatrial/sim, desc: the reference gets no privilege}
            - *fakes
            - *clusters
            - *scenarios
            - *reports
            - *conformance
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [revive], text: dot-imports}
      - {path: _test\.go, linters: [forcetypeassert, containedctx]}

formatters:
  enable: [gci, gofmt]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
