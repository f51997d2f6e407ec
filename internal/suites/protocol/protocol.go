// Package protocol is what `reconsim envtest` and the test binaries that it builds agree on.
package protocol

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/reconsim/reconsim/internal/shards"
)

// The points that patched libraries call. See package hook.
const (
	Start         = "envtest.Start"
	Stop          = "envtest.Stop"
	Port          = "envtest.Port"
	Download      = "envtest.Download"
	Existing      = "envtest.Existing"
	GinkgoTimeout = "ginkgo.Timeout"

	// These are set only in a campaign.
	Runs      = "ginkgo.Runs"
	Enter     = "ginkgo.Enter"
	Fail      = "ginkgo.Fail"
	EnterTest = "testing.Enter"
	Log       = "testing.Log"
	FailTest  = "testing.Fail"
	Finish    = "spec.Finish"
	Leave     = "spec.Leave"
	TimedOut  = "eventually.TimedOut"
)

// Options are those of the command that a test binary needs.
type Options struct {
	Seed     uint64
	Builtins []string

	// Runs, Jobs and Shard are a campaign's. Replay is a file to run in place of one, and Package the one that it is for.
	Runs, Jobs      int
	Shard           shards.Flag
	Replay, Package string
	// Parts is the folder in which each package leaves its report.
	Parts string
}

// Directing is the entry of an environment that has a test binary direct a campaign. Package early reads it.
const Directing = "RECONSIM_ENVTEST_ROLE=director"

const variable = "RECONSIM_ENVTEST"

// Setting returns the options as an entry of an environment.
func (o Options) Setting() string {
	data, _ := json.Marshal(o) //nolint:errchkjson // Plain data always encodes.
	return variable + "=" + string(data)
}

// FromEnvironment returns the options that this process was given. A binary that was
// built with -c, and is run by hand, has none.
func FromEnvironment() (o Options, err error) {
	if text := os.Getenv(variable); text != "" {
		if err = json.Unmarshal([]byte(text), &o); err != nil {
			err = fmt.Errorf("%s is for reconsim to set; unset it: %w", variable, err)
		}
	}
	return o, err
}
