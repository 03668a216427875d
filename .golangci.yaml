version: "2"
run:
  timeout: 60m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.RemoveAll, (io.Closer).Close]
    revive:
      rules: [{name: exported}, {name: package-comments}, {name: context-as-argument, arguments: [{allowTypesBefore: "*testing.T"}]}, {name: error-return}, {name: error-strings}, {name: indent-error-flow}, {name: receiver-naming}, {name: unused-parameter}, {name: var-naming}]
    # Imports run one way; docs/architecture.md has the layers.
    depguard:
      rules:
        product:
          files: ["**/pkg/**", "**/cmd/**", "!$test"]
          deny:
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test, desc: the product does not depend on its tests}
        released:
          files: ["**/pkg/**", "!**/released.go", "!$test"]
          deny:
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt, desc: &moved it only keeps released names; use pkg/internal}
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired, desc: *moved}
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/validation, desc: *moved}
        apis:
          files: ["**/pkg/apis/**", "!**/pkg/apis/validation/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded
          deny: &all
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg, desc: imports run one way}
        vocabulary:
          files: ["**/pkg/internal/bounded/**", "**/pkg/internal/cloudconfig/**", "**/pkg/internal/credentials/**", "**/pkg/internal/errorclass/**", "**/pkg/internal/naming/**", "**/pkg/internal/netconfig/**", "**/pkg/internal/optional/**", "**/pkg/internal/vmstatus/**", "**/pkg/internal/model/**", "**/pkg/provider/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/decode
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus
          deny: *all
        builders:
          files: ["**/pkg/internal/*builder/**", "**/pkg/internal/validation/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/decode
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/cloudconfig
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/networkbuilder
          deny: *all
        pure:
          files: ["**/pkg/internal/*builder/**", "**/pkg/internal/validation/**", "**/pkg/internal/model/**", "**/pkg/apis/**", "!$test"]
          deny:
          - {pkg: context, desc: builders and validation take no client and no context}
        preflight:
          files: ["**/pkg/preflight/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider
          deny: *all
        programs:
          files: ["**/pkg/controller/**", "**/pkg/webhook/**", "**/pkg/admission/**", "**/pkg/cli/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller$
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/preflight
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider
          deny: *all
        # This is all that the driver and the cloud controller are made of. Of Gardener they may have the API types alone:
        # the extension library brings the AWS SDK, VictoriaMetrics and Alertmanager with it.
        per-shoot:
          files:
          - "**/cmd/machine-controller-manager-*/**"
          - "**/pkg/driver/**"
          - "**/pkg/provider/**"
          - "**/pkg/apis/decode/**"
          - "**/pkg/apis/kubevirt/**"
          - "**/pkg/internal/credentials/**"
          - "**/pkg/internal/errorclass/**"
          - "**/pkg/internal/naming/**"
          - "**/pkg/internal/netconfig/**"
          - "**/pkg/internal/optional/**"
          - "**/pkg/internal/vmstatus/**"
          - "**/pkg/internal/machinebuilder/**"
          - "**/pkg/internal/networkbuilder/**"
          - "**/pkg/internal/drivermanager/**"
          - "**/pkg/internal/evacuation/**"
          - "**/pkg/internal/startup/**"
          - "**/cmd/cloud-controller-manager-*/**"
          - "**/pkg/cloudcontroller/**"
          - "**/pkg/internal/cloudconfig/**"
          - "**/pkg/internal/cloudmanager/**"
          - "**/pkg/internal/loadbalancerbuilder/**"
          - "**/pkg/internal/loadbalancers/**"
          - "**/pkg/internal/nodes/**"
          - "**/pkg/internal/volumeaffinity/**"
          - "**/pkg/internal/machinemetrics/**"
          - "**/pkg/internal/leftovers/**"
          - "**/pkg/internal/addressclaims/**"
          - "**/pkg/internal/machineretry/**"
          - "**/pkg/internal/bounded/**"
          - "!$test"
          list-mode: lax
          allow:
          - github.com/gardener/gardener/pkg/apis
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/decode
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/networkbuilder
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/drivermanager
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/evacuation
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/startup
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/cloudconfig
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/cloudmanager
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/loadbalancerbuilder
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/loadbalancers
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/nodes
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/volumeaffinity
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinemetrics
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/leftovers
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/addressclaims
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machineretry
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/driver
          - github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider
          deny:
          - {pkg: github.com/gardener/gardener, desc: &small what runs once per shoot must stay small}
          - {pkg: github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg, desc: *small}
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
