package fault

import (
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// conflict has another writer move the version of the object that a call is about to write.
var conflict = &Fault{
	Odds: schedule.Odds{Type: "conflict", At: schedule.Update, Sweep: 4},
	Strike: func(in *Injector, m *world.Move, d *schedule.Departure) {
		if m.Call == nil {
			return
		}
		object := m.Call.Entry.Object
		served, known := in.ResourceOf(object)
		if record := in.Ledger.Get(object); known && record != nil && record.Object != nil {
			entry := in.Record(d, &trace.Entry{Actor: m.Process.Name, Object: object})
			in.Server.Touch(stranger(entry), served, object.Namespace, object.Name)
			in.Drain()
		}
	},
	Tell: func(e *trace.Entry) string { return "another writer moves the version of " + e.Object.String() },
}
