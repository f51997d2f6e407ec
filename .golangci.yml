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
      # With a partly warm cache, staticcheck can overlook a deprecation, and its directive then seems unused.
      allow-unused: true
      require-explanation: true
      require-specific: true
    misspell:
      ignore-rules: [misspelt]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
