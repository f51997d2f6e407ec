.PHONY: test-javascript

test-javascript: ## Run a controller on the official JavaScript client under serve's faults; needs Node.js
	cd sim/server/testdata/mirror && npm ci --no-audit --no-fund
	$(GO) test -tags javascript -run TestJavaScript ./sim/server
