# report.html, tested in headless Chromium and Firefox.
CHROMIUM ?= chromium
FIREFOX ?= firefox-esr

.PHONY: browser browser-firefox

browser: ## Test report.html in headless Chromium
	@command -v "$(CHROMIUM)" >/dev/null || { echo "Chromium is missing. Install it (Debian: apt-get install chromium), or set CHROMIUM." >&2; exit 1; }
	CHROMIUM="$(CHROMIUM)" $(GO) test -tags browser -count 1 -run TestInABrowser/Chromium ./reports

browser-firefox: ## Test report.html in headless Firefox
	@command -v "$(FIREFOX)" >/dev/null || { echo "Firefox is missing. Install it (Debian: apt-get install firefox-esr), or set FIREFOX." >&2; exit 1; }
	FIREFOX="$(FIREFOX)" $(GO) test -tags browser -count 1 -run TestInABrowser/Firefox ./reports
