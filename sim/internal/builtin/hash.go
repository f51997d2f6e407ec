package builtin

import (
	"fmt"
	"hash/fnv"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
)

// templateIdentity is equal for templates that are equal but for the hash label. It is their
// protobuf encoding, which is canonical and far cheaper than a comparison by reflection.
func templateIdentity(template *corev1.PodTemplateSpec) string {
	plain := *template
	plain.Labels = maps.Clone(plain.Labels)
	delete(plain.Labels, templateHashLabel)
	data, err := plain.Marshal()
	if err != nil {
		panic(fmt.Sprintf("builtin: encoding the stored template %v: %v", template, err))
	}
	return string(data)
}

// templateHash has the form of the real pod-template-hash, whose values differ between releases too.
func templateHash(template *corev1.PodTemplateSpec, collisions *int32) string {
	return shortHash(templateIdentity(template), collisions)
}

func shortHash(data string, collisions *int32) string {
	if collisions != nil {
		data += strconv.Itoa(int(*collisions))
	}
	hash := fnv.New32()
	hash.Write([]byte(data))
	return rand.SafeEncodeString(strconv.FormatUint(uint64(hash.Sum32()), 10))
}

// hashedName shortens name as needed to end in the hash.
func hashedName(name, hash string) string {
	return name[:min(len(name), validation.DNS1123SubdomainMaxLength-len(hash)-1)] + "-" + hash
}

func hash64(seed uint64, text string) uint64 {
	hash := fnv.New64a()
	hash.Write(append(strconv.AppendUint(nil, seed, 16), text...))
	return hash.Sum64()
}

// numbers hands out a number for each name. It follows from the name, and so is the same in every run.
type numbers map[uint64]string

// pick returns a number below size. Two names share one only once all are taken.
func (taken numbers) pick(name string, size uint64) uint64 {
	n := hash64(0, name) % size
	for uint64(len(taken)) < size && taken[n] != "" && taken[n] != name {
		n = (n + 1) % size
	}
	taken[n] = name
	return n
}
