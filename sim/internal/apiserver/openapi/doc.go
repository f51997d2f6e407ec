// Package openapi describes kinds as OpenAPI schemas, and serves them as the real server's
// /openapi documents.
//
// A custom kind's schema is its CRD's. A built-in kind's is read from its Go type, so it has the
// fields, descriptions and patch strategies, but not what only comments in the source say:
// required fields, enums, defaults and most list types.
package openapi
