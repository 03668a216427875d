version: "2"
run:
  timeout: 60m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gosec, importas, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.RemoveAll, (io.Closer).Close]
    revive:
      rules: [{name: exported}, {name: package-comments}, {name: context-as-argument, arguments: [{allowTypesBefore: "*testing.T"}]}, {name: error-return}, {name: error-strings}, {name: indent-error-flow}, {name: receiver-naming}, {name: unused-parameter}, {name: var-naming}]
    # These packages have the names of common variables.
    importas:
      alias:
      - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot, alias: shootpkg}
      - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks, alias: shootnetworks}
      - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm, alias: vmstatus}
      - {pkg: 'github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/(pool|machine|network|loadbalancer|bastion|controlplane)', alias: desired$1}
    # Imports run one way; docs/development/architecture.md has the layers.
    depguard:
      rules:
        product:
          files: ["**/pkg/**", "**/cmd/**", "!$test"]
          deny:
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test, desc: the product does not depend on its tests}
        basics:
          files: ["**/pkg/apis/**", "**/pkg/internal/**", "**/pkg/naming/**", "!$test"]
          list-mode: lax
          allow:
          - &apis github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis
          - &internal github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal
          - &naming github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming
          deny: &rest
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg, desc: imports run one way}
        pure:
          files: ["**/pkg/shoot/**", "**/pkg/desired/**", "**/providercluster/vm/**", "**/providercluster/ipam/**", "!$test"]
          list-mode: lax
          allow:
          - *apis
          - *internal
          - *naming
          - &shoot github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot
          - &desired github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam
          deny:
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg, desc: imports run one way}
          - {pkg: context, desc: builders and validation take no client and no context}
        shared:
          files: ["**/pkg/providercluster/**", "!$test"]
          list-mode: lax
          allow: [*apis, *internal, *naming, *shoot, *desired, github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster]
          deny: *rest
        # Gardener's extension library brings the AWS SDK, VictoriaMetrics and Alertmanager with it.
        # TestProgramsOfEachShootStaySmall also checks what these import in turn.
        per-shoot:
          files: ["**/pkg/machinedriver/**", "**/pkg/cloudcontroller/**", "**/pkg/csi/**", "!$test"]
          list-mode: lax
          allow: [github.com/gardener/gardener/pkg/apis]
          deny:
          - {pkg: github.com/gardener/gardener, desc: what runs once per shoot must stay small}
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
