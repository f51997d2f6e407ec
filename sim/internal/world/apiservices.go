package world

import "github.com/reconsim/reconsim/sim/internal/loop"

// offerAPIServiceCheck has the API server notice that the handler behind an APIService has come or gone.
func (w *World) offerAPIServiceCheck() {
	if w.network.checking || !w.Server.HandlersChanged() {
		return
	}
	w.network.checking = true
	w.Push(&loop.Move{Name: "the API server checks its APIServices", Rank: loop.First, Do: func() {
		w.Note("the API server", "check", "checks its APIServices")
		w.Perform(w.Server.CheckAPIServices, func() { w.network.checking = false })
	}})
}
