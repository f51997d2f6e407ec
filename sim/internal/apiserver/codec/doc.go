// Package codec turns request bodies into objects, and objects into response bodies.
//
// It speaks JSON, YAML and Kubernetes' protobuf, for whole objects, for their metadata alone, and
// for lists and watch frames of either. A [Document] remembers each encoding of one immutable
// object, so a version is encoded once however many lists and watches carry it. CBOR, which the
// real server does not offer by default, is refused.
//
// Decoded JSON has a parser and a printer of its own, which a property test and a fuzzer hold to the
// libraries. Without the two, the benchmark's campaign takes 5% longer, JobSet's 2% and KubeRay's 1%. That parser
// also reads the kind and the metadata for [UnmarshalObject], which another property test holds to the library.
// Without that, the benchmark's takes 4% longer, JobSet's 1% and KubeRay's 2%. docs/performance.md has the method.
package codec
