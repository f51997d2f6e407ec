// Package vary lists the changes that a user might make to a sample object: for
// each field of its schema, adding, editing and removing it, and giving it a value
// that cannot work.
//
// The list is fixed by the schema and the sample. Types of Kubernetes' own are
// recognised by their structure and get values that mean something. Other values
// come from the schema's bounds, from the value that is there, and from the field's
// name. A field below an absent or disabled parent is varied with the parent on.
//
// # Limits
//
// Only changes that the schema and its CEL rules accept are listed, and webhooks
// are not asked. Where there is no schema, only the fields that the sample has
// are varied. Inside a Pod template, a container or a claim, only those and the
// few that users commonly set are. Of a list, only the first item is entered.
package vary
