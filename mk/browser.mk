# report.html, tested in headless Chromium.
CHROMIUM ?= chromium

.PHONY: browser

browser: ## Test report.html in headless Chromium
	@command -v "$(CHROMIUM)" >/dev/null || { echo "Chromium is missing. Install it (Debian: apt-get install chromium), or set CHROMIUM." >&2; exit 1; }
	CHROMIUM="$(CHROMIUM)" $(GO) test -tags browser -count 1 -run TestInABrowser ./reports
