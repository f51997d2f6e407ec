package page

import "fmt"

// A Page is a report in the words that are shown.
type Page struct {
	Campaign        // the sum of all, for the heading
	Mode, GoVersion string
	Campaigns       []Campaign

	findings int
}

// Add appends a campaign, and gives it and its findings their anchors.
func (p *Page) Add(c Campaign) {
	c.Anchor = fmt.Sprint("scenario-", len(p.Campaigns)+1)
	for i := range c.Findings {
		p.findings++
		c.Findings[i].Anchor = fmt.Sprint("finding-", p.findings)
	}
	p.Campaigns = append(p.Campaigns, c)
}

// Several reports whether the page holds enough to need a table of contents.
func (p Page) Several() bool { return len(p.Campaigns) > 1 || p.findings > 1 }

// Ordered returns the campaigns that did not pass, and then the others.
func (p Page) Ordered() []Campaign {
	var first, then []Campaign
	for _, c := range p.Campaigns {
		if c.Verdict == "passed" {
			then = append(then, c)
		} else {
			first = append(first, c)
		}
	}
	return append(first, then...)
}

// A Campaign is one scenario's part of the page.
type Campaign struct {
	Name, Verdict, Summary, Digest string
	Findings                       []Finding
	Notes                          []string
	Explored                       Explored
	Anchor, NeverFired             string
	NoneFired                      bool
}

// A Role says what a finding means for the verdict.
type Role string

// The roles.
const (
	Failure    Role = "failure"
	Unfinished Role = "unfinished"
	Expected   Role = "expected"
	Known      Role = "known"
	Question   Role = "question"
	Warning    Role = "warning"
)

// A Finding is one card.
type Finding struct {
	Role                               Role
	Anchor                             string
	Check, Message, Occurrence, Caveat string
	Cause                              string
	Sources                            []Source
	// Story ends where Passing takes over.
	Story                     []Move
	Passing                   *Passing
	Diff                      []string
	Stack, Accept, Workload   string
	Repeat, Rerun, ReplayFile string
	// Saved is set if ReplayFile is in the report's folder.
	Saved bool
	Run   Run
}

// Open reports whether the card starts unfolded.
func (f Finding) Open() bool { return f.Role != Warning && f.Role != Question && f.Role != Known }

// Passing is a failing and a passing run, from where they part.
type Passing struct {
	Change         string
	Failing, Story []Move
}

// A Source is a line of the user's code. Short names its file, and Place gives the path too.
type Source struct {
	Short    string `json:"short"`
	Place    string `json:"place"`
	Function string `json:"function,omitempty"`
	Code     string `json:"code,omitempty"`
}

// A Run is the data that the script draws.
type Run struct {
	Moves  []Move   `json:"moves,omitempty"`
	Series []Series `json:"series,omitempty"`
	Caches []Cached `json:"caches,omitempty"`
}

// A Move is a row of a timeline or of a story.
type Move struct {
	Millis float64  `json:"at"`
	Clock  string   `json:"clock"`
	Lane   string   `json:"lane"`
	Text   string   `json:"text"`
	Mark   string   `json:"mark,omitempty"` // "fault", "stale" or "wrong"
	Object string   `json:"object,omitempty"`
	Diff   []string `json:"diff,omitempty"`
	Logs   []string `json:"logs,omitempty"`
	Stack  []Source `json:"stack,omitempty"`
	// Number is the place of a story's row in the timeline, from 1.
	Number int `json:"-"`
}

// A Series is the history of a field.
type Series struct {
	Object string  `json:"object"`
	Field  string  `json:"field"`
	Points []Point `json:"points,omitempty"`
}

// A Point is a value, or the end of its object.
type Point struct {
	Millis float64 `json:"at"`
	Value  float64 `json:"value"`
	Move   int     `json:"move,omitempty"`
	Gone   bool    `json:"gone,omitempty"`
}

// Cached is a cache's version of an object beside the server's, from a move on.
type Cached struct {
	Move   int      `json:"move"`
	Cache  string   `json:"cache"`
	Object string   `json:"object"`
	Cached int      `json:"cached"`
	Stored int      `json:"stored"`
	Diff   []string `json:"diff,omitempty"`
}

// Explored is what a campaign tried.
type Explored struct {
	Totals           []Total
	LeftOut          []string
	Converge, Faults Bars
	Median, Worst    string
	Controllers      [][3]string // name, reconciles, writes
}

// A Total is a headline figure.
type Total struct{ Label, Value string }

// A Bar is a row of a bar chart.
type Bar struct {
	Label, Value, Note string
	Count              int
}

// Bars is a bar chart.
type Bars []Bar

// Percent returns a bar's length beside the longest. Only 0 gets none.
func (bars Bars) Percent(bar Bar) int {
	longest := 1
	for _, b := range bars {
		longest = max(longest, b.Count)
	}
	return (100*bar.Count + longest - 1) / longest
}
