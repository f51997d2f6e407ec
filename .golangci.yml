version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - ginkgolinter
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      # Some errors begin with the name of a field, or repeat the API server's words.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1008]
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    nolintlint:
      require-explanation: true
      require-specific: true
    misspell:
      ignore-rules: [misspelt, nmae, defualt] # Tests misspell the last two on purpose.
  exclusions:
    presets: [std-error-handling]
    rules:
      # Most operators still use the old recorder. A nolint directive would seem unused whenever
      # a partly warm cache makes staticcheck overlook this deprecation.
      - path: sim/leak_test\.go
        linters: [staticcheck]
        text: "SA1019: mgr.GetEventRecorderFor"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
