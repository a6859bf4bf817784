CLUSTER ?= sim
TARGET  ?= reference
OUT     ?= reports/out
# OFFLINE=1 runs kind on an engine and images that are built here, for a machine with no registry.
ENGINE  := $(if $(and $(filter kind,$(CLUSTER)),$(filter-out 0,$(OFFLINE))),clusters/kind/offline/run.sh)

CONTROLLER_GEN := go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
GOLANGCI_LINT  ?= golangci-lint

.PHONY: conformance
conformance: build ## Run the catalogue (CLUSTER=sim|envtest|kind, TARGET=file, OFFLINE=1, ARGS=more arguments)
	$(ENGINE) bin/seatrial run --cluster $(CLUSTER) --target "$(TARGET)" --out "$(OUT)" $(ARGS)

.PHONY: certify
certify: build ## Certify an operator on envtest, or with CLUSTER=kind (TARGET=file, ARGS=more arguments)
	$(ENGINE) bin/seatrial certify --cluster $(patsubst sim,envtest,$(CLUSTER)) --target "$(TARGET)" --out "$(OUT)" $(ARGS)

.PHONY: build
build: ## Build bin/seatrial and bin/reference-operator
	go build -o bin/ ./cmd/seatrial ./cmd/reference-operator

.PHONY: test
test: ## Run every test, the envtest suite and the bug matrix included
	go test -timeout 20m ./...

.PHONY: bug-matrix
bug-matrix: ## Run every seeded bug against the catalogue, and write docs/bug-matrix.md (CLUSTER=envtest checks its rows there)
	go test -count=1 -timeout 1h -v ./cmd/seatrial -ginkgo.label-filter=bug-matrix $(if $(filter sim,$(CLUSTER)),-update,-cluster=$(CLUSTER))

.PHONY: bench
bench: ## Time the catalogue in the simulator
	go test -run '^$$' -bench Catalog -benchtime 5x ./cmd/seatrial/internal/worker

.PHONY: lint
lint: ## Run golangci-lint and go vet
	$(GOLANGCI_LINT) run ./...
	go vet ./...

.PHONY: generate
generate: ## Generate the reference operator's CRDs, RBAC and deep copies
	$(CONTROLLER_GEN) object crd rbac:roleName=reference-operator paths=./reference/... \
		output:crd:dir=reference/config/crd output:rbac:dir=reference/config/rbac

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)
