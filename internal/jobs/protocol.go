package jobs

import "encoding/json"

// The parent writes a request to a worker's standard input, as JSON. The worker
// answers on its standard output, which every system can pass to a child but
// which operators may print to as well. So each message is one line of JSON
// behind a token that the parent chose.

// tokenVariable holds the token, and tells a process that it is a worker.
const tokenVariable = "RECONSIM_WORKER"

type request struct {
	Campaign string
	Task     json.RawMessage
	// Interrupt, in place of a task, ends the context of the one under way.
	Interrupt bool
	// Reply, in place of a task, is to the question that the one under way has asked.
	Reply json.RawMessage `json:",omitempty"`
}

// A worker's first message is empty, and says that it is ready. For each task it then
// sends any number of notes and questions, and an answer or an error.
type message struct {
	Question json.RawMessage `json:",omitempty"`
	Note     json.RawMessage `json:",omitempty"`
	Answer   json.RawMessage `json:",omitempty"`
	Error    string          `json:",omitempty"`
	// Grown, beside an answer, asks for the worker to be replaced.
	Grown bool `json:",omitempty"`
}
