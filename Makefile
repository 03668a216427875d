# One set of build flags for everything, so that programs, tests, linters and images share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

PROFILE ?= example/cloudprofile.yaml
TOOL := go tool -modfile=hack/tools/go.mod

.PHONY: help build demo dev test check generate verify landscape

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-10s %s\n", $$1, $$2}' Makefile

build: ## Build the programs into bin/
	go build -o bin/ ./cmd/...

landscape:
	@echo "Building the landscape; the first time, this takes some minutes"
	@go build -o bin/ ./hack/landscape

demo: landscape ## Create a shoot in the local landscape and show it; takes SHOOT=file and PROFILE=file
	@bin/landscape -profile "$(PROFILE)" -shoot "$(or $(SHOOT),example/shoot.yaml)"

dev: landscape ## Run the local landscape until Ctrl-C
	@bin/landscape -profile "$(PROFILE)" -shoot "$(SHOOT)" -stay

# The end-to-end tests mostly wait, so more of them run at once than there are cores.
test: ## Run all tests, the end-to-end ones included
	go test -p 1 -parallel 8 -timeout 40m ./...

check: ## Run go vet and golangci-lint
	go vet ./...
	$(TOOL) golangci-lint run

generate: ## Write the generated files
	go tool controller-gen object paths=./pkg/apis/...

verify: ## Fail if a generated file or go.mod is out of date
	@hack/verify-generated.sh
	go mod tidy -diff
