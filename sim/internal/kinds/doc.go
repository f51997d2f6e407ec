// Package kinds holds what a Kubernetes 1.34 API server knows about its built-in kinds beyond
// their Go types: names, defaults, generation rules, validation, selectable fields, table
// columns, the default admission plugins, and the allocators behind Services.
//
// The API server calls the hooks of a [Kind] in the real server's order:
//
//	create: Default, (managed fields), State.Admit, (mutating webhooks, Default),
//	        (name, UID), State.Allocate, PrepareCreate, ValidName and Validate, State.Approve
//	update: Default, (managed fields), State.Admit, (mutating webhooks, Default),
//	        State.Allocate, Rules.Prepare, Rules.Validate, State.Approve, (store), State.Release
//
// Hooks change only their first argument. They may make it share memory with the old object,
// which is safe because stored objects are never changed.
//
// Validation covers the mistakes that controllers make in practice, not every rule of the real
// server: an object that it refuses is always refused by the real server too, but not the reverse.
package kinds
