// Package live puts faults between an operator and the API server in real time, and watches what the operator does.
//
// It is for operators that cannot run inside the simulator, such as those in other languages. A [Session] takes
// turns between a period in which faults strike and one in which all have healed. The seed decides the draws, but
// real time decides what they hit, so a session does not replay.
//
// Only requests and stored changes can be seen, and nothing says when the operator is at rest. So the checks judge by
// counts and by real time, and only what no correct operator is likely to do.
// Their messages name objects and fields, and never values.
package live
