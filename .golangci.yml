version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gosec:
      excludes:
        - G115 # Offsets and counts are bounded by the message limits.
        - G204 # Running the user's password command, or a test's server, is the job.
        - G301 # Outputs take the user's umask, or the mode of their input.
        - G302
        - G304 # So is opening the files that the user names.
        - G306
        - G702
        - G703
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/relink/relink/internal/testenv
  exclusions:
    rules:
      - path: _test\.go
        linters: [revive]
        text: dot-imports
formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/relink/relink
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
