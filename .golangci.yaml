version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.RemoveAll, (io.Closer).Close]
    revive:
      rules: [{name: exported}, {name: package-comments}, {name: context-as-argument, arguments: [{allowTypesBefore: "*testing.T"}]}, {name: error-return}, {name: error-strings}, {name: indent-error-flow}, {name: receiver-naming}, {name: unused-parameter}, {name: var-naming}]
    # Imports run one way:
    #   cmd → controller, driver, webhook, admission, cli → desired, provider, preflight, validation → kubevirt → apis
    depguard:
      rules:
        product:
          files: ["**/pkg/**", "**/cmd/**", "!$test"]
          deny:
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test, desc: the product does not depend on its tests}
        apis:
          files: ["**/pkg/apis/**", "!**/pkg/apis/validation/**", "!$test"]
          list-mode: lax
          allow: [github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt]
          deny: &all
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg, desc: imports run one way}
        kubevirt:
          files: ["**/pkg/kubevirt/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/decode
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt
          deny: *all
        builders:
          files: ["**/pkg/desired/**", "**/pkg/apis/validation/**", "**/pkg/provider/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/decode
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt
          deny: *all
        pure:
          files: ["**/pkg/desired/**", "**/pkg/apis/**", "!$test"]
          deny:
          - {pkg: context, desc: builders and validation take no client and no context}
        preflight:
          files: ["**/pkg/preflight/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider
          deny: *all
        programs:
          files: ["**/pkg/controller/**", "**/pkg/driver/**", "**/pkg/webhook/**", "**/pkg/admission/**", "**/pkg/cli/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller$
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/preflight
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider
          deny: *all
  exclusions:
    rules:
    # Tests and tools run the programs, and read the files, that their caller names.
    - path: ^(test|hack)/|_test\.go$
      linters: [gosec]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
