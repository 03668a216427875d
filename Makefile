# One set of build flags for everything, so that programs, tests, linters and images share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

GUESTS ?= simulated
GARDENER ?= simulated
EXAMPLES := $(if $(filter real,$(GUESTS)),example/guests,example)
PROFILE ?= $(EXAMPLES)/cloudprofile.yaml
DIST ?= dist
SKIP_SLOW := $(if $(filter true,$(SLOW)),,-short)
TOOL := go tool -modfile=hack/tools/go.mod

.PHONY: help build demo dev conformance test-unit test test-upgrade test-guests test-gardener test-all fuzz race bench check generate push verify landscape

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' Makefile

build: ## Build the programs into bin/
	go build -o bin/ ./cmd/...

landscape:
	@echo "Building the landscape; the first time, this takes some minutes"
	@go build -o bin/ ./hack/landscape

demo: landscape ## Create a shoot in the local landscape and show it; takes SHOOT=file, PROFILE=file, GARDENER=real and GUESTS=real
	@bin/landscape -gardener "$(GARDENER)" -guests "$(GUESTS)" -profile "$(PROFILE)" -shoot "$(or $(SHOOT),$(EXAMPLES)/shoot.yaml)"

dev: landscape ## Run the local landscape until Ctrl-C; also takes PROVIDER_KUBECONFIG=file and GATEWAY_ADDRESS
	@bin/landscape -gardener "$(GARDENER)" -guests "$(GUESTS)" -profile "$(PROFILE)" -shoot "$(SHOOT)" -stay \
	  $(if $(PROVIDER_KUBECONFIG),-provider-kubeconfig "$(PROVIDER_KUBECONFIG)") -gateway-address "$(GATEWAY_ADDRESS)"

# It runs outside `go test`, so that it has the time to clean up after Ctrl-C.
conformance: ## Try driver and cloud controller on the stand-in or, with PROVIDER_KUBECONFIG and PROFILE, a real cluster; takes SHOOT
	@go test -c -o bin/conformance ./test/conformance
	@bin/conformance -test.v -test.parallel 12 -shoot "$(SHOOT)" -provider-kubeconfig "$(PROVIDER_KUBECONFIG)" \
	  $(if $(filter-out file,$(origin PROFILE)),-profile "$(PROFILE)")

test-unit: ## Run the tests that need no API server
	go test -vet=off ./pkg/... ./charts ./test/repository ./test/upgrade ./test/landscape/...

# Tests with API servers mostly wait, so more of them run at once than there are cores. Each shoot costs time even at rest,
# so twelve at once overload two cores. GOGC is for the API servers; the landscape's other servers inherit no environment.
# `make check` runs go vet.
test: test-unit ## Run those, the integration tests and the quick end-to-end scenarios; SLOW=true adds the others, and conformance
	go test -vet=off -p 4 -parallel 12 -timeout 20m $(if $(SKIP_SLOW),,./test/conformance) ./test/integration/... ./hack/...
	GOGC=200 go test -vet=off -parallel 7 -timeout 50m $(SKIP_SLOW) ./test/e2e

test-all: ## Run every test, as root: the slow scenarios, real guests and the real Gardener too
	$(MAKE) test SLOW=true
	$(MAKE) test-upgrade
	$(MAKE) test-guests
	$(MAKE) test-gardener
	$(MAKE) test-gardener GUESTS=real

# The commits of v0.1.0-dev and v0.2.0-dev.
RELEASES ?= 8f96a19 b7db2e2
test-upgrade: ## Have the programs of each of the RELEASES make shoots, and today's take them over
	for release in $(RELEASES); do \
	  go test -vet=off -count 1 -timeout 30m -run '^TestUpgrade$$' -v ./test/e2e -args -release "$$release" || exit; \
	done

test-guests: ## Boot real guests in QEMU, and have them join shoots; SHORT=true leaves out the rarer ones
	go test -vet=off -count 1 -parallel 2 -timeout 150m -short=$(or $(SHORT),false) -v ./test/guests -args -boot

test-gardener: ## Test under the real gardenlet and gardener-operator, as root; SHORT=true only creates, edits and deletes a shoot
	go test -vet=off -count 1 -parallel 3 -timeout 80m -short=$(or $(SHORT),false) -v ./test/gardener -args -start -guests=$(if $(filter real,$(GUESTS)),true,false)

# `go test -fuzz` would compile every dependency anew. Here only our own packages are instrumented to guide the fuzzer.
FUZZTIME ?= 10m
fuzz: ## Fuzz admission's validation and the command line's reader, each for FUZZTIME
	for package in pkg/shoot/validation pkg/cli; do \
	  go test -c -o bin/fuzz.test -gcflags="$$(go list -m)/pkg/...=-d=libfuzzer" ./$$package && \
	  (cd $$package && $(CURDIR)/bin/fuzz.test -test.run '^$$' -test.fuzz . -test.fuzztime $(FUZZTIME) -test.parallel 1 \
	    -test.fuzzminimizetime 1s -test.fuzzcachedir "$$(go env GOCACHE)/fuzz") || exit; \
	done

race: ## Run the concurrent packages under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -race -p 1 -parallel 12 -timeout 40m ./pkg/providercluster ./test/integration/machinedriver ./pkg/controller/healthcheck

bench: ## Measure the programs in the landscape, beside their baselines; THOUSAND_SHOOTS=true adds that run, and GARDENER=real the time to a first VM
	go test -run '^$$' -bench . -benchtime 1x -timeout 150m ./test/bench -args -thousand-shoots=$(or $(THOUSAND_SHOOTS),false)
	$(if $(filter real,$(GARDENER)),go test -run '^$$' -bench . -benchtime 1x -timeout 30m -short ./test/gardener -args -start)

check: ## Run go vet and golangci-lint
	go vet ./...
	$(TOOL) golangci-lint run

generate: ## Write the generated files
	go tool controller-gen object paths=./pkg/apis/kubevirt/...
	go tool controller-gen crd:maxDescLen=0 paths=github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1 output:crd:dir=pkg/desired/controlplane/crds
	cp VERSION pkg/version/
	cp pkg/providercluster/grants/*.yaml example/provider-cluster/
	go run ./hack/release -output example
	$(TOOL) crd-ref-docs --log-level=ERROR --max-depth=20 --source-path=pkg/apis --config=hack/api-reference.yaml --renderer=markdown --output-path=docs/usage/api.md

push: ## Push images and charts to REGISTRY, and write their registration to dist/; takes BASE_IMAGE, PLATFORMS, CSI_BASE_IMAGE, CSI_PLATFORMS and MIRROR=true
	@test -n "$(REGISTRY)" || { echo "Say where to: make push REGISTRY=registry.example.com/gardener" >&2; exit 2; }
	go run ./hack/release -registry "$(REGISTRY)" -output "$(DIST)" $(if $(BASE_IMAGE),-base-image "$(BASE_IMAGE)") $(if $(PLATFORMS),-platforms "$(PLATFORMS)") $(if $(MIRROR),-mirror="$(MIRROR)") \
	  $(if $(CSI_BASE_IMAGE),-csi-base-image "$(CSI_BASE_IMAGE)") $(if $(CSI_PLATFORMS),-csi-platforms "$(CSI_PLATFORMS)")

verify: ## Fail if a generated file or go.mod is out of date
	@hack/verify-generated.sh
	go mod tidy -diff
