// Package reports holds the result of a campaign as data, and renders it.
//
// A [Report] has a verdict, the findings behind it and an account of what was
// explored. The report of several scenarios holds one report for each, and sums
// them up at its top level. Every count in a report can be merged, so the seeds
// of a campaign may be split among processes or machines in any way: [Merge]
// gives the report that one process would have made.
//
// [Report.WriteText] renders a report for a terminal. [Report.WriteDir] writes
// it for browsers, CI servers and programs, with a [Replay] file for each
// finding, and [Read] reads them back. In every format, text that came from
// users or their operators stays text: markup is escaped, and control
// characters are spelled out.
//
// The package knows nothing of the simulator. In particular it cannot tell a
// secret from another value, so whoever fills a report redacts them. A replay
// file holds the steps as they were given, and only its owner may read it.
package reports
