VERSION ?= $(shell sed -n 's/^\#\# \([0-9][^ ]*\).*/\1/p' CHANGELOG.md | head -n 1)
FUZZTIME ?= 1m

.PHONY: build test race lint bench fuzz dist clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/relink

# The seed makes the property tests repeat. "go test ./..." draws a new one each time.
test:
	RAPID_SEED=1 RAPID_CHECKS=500 RAPID_NOFAILFILE=1 go test ./...

# The detector is slow, so this draws fewer cases and leaves out the corpus.
race:
	RELINK_CORPUS= RAPID_SEED=1 RAPID_CHECKS=20 RAPID_NOFAILFILE=1 go test -race ./...

lint:
	go vet ./...
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...
	golangci-lint run

bench: build
	go test -run '^$$' -bench . -cpu 1 -p 1 $$(go list ./... | grep -v -e imapbatch -e cmd/)
	go test -run '^$$' -bench . -benchtime 3s ./cmd/relink
	go test -run '^$$' -bench . -benchtime 3x ./mhtml/imapbatch

fuzz:
	for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 30x $$package || exit 1; \
		done; \
	done

dist:
	.ci/dist $(VERSION)

clean:
	rm -rf bin dist
