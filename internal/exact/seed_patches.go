package exact

import (
	_ "embed"

	"github.com/reconsim/reconsim/internal/patch"
)

//go:embed runtime.go.txt
var seededRuntime string

// goldenRatio spreads the bits of a small number.
const goldenRatio = "0x9e3779b97f4a7c15"

// seedPatches make what Go leaves to chance a function of the seed.
var seedPatches = []patch.Patch{
	// Maps.
	{
		Files: []string{"internal/runtime/maps/runtime_alg.go", "runtime/alg.go"},
		Edits: []patch.Edit{
			replace("key[i] = bootstrapRand()", "key[i] = uint64(i+1) * "+goldenRatio),
			replace("hashkey[i] = uintptr(bootstrapRand())", "hashkey[i] = uintptr(uint64(i+1) * "+goldenRatio+")"),
		},
	},
	in("internal/runtime/maps/map.go",
		patch.Edit{Old: "m.seed = uintptr(rand())", New: "m.seed = exactMapSeed()", Times: 4},
	).Appending("\n//go:linkname exactMapSeed runtime.exactMapSeed\nfunc exactMapSeed() uintptr\n"),
	in("internal/sync/hashtriemap.go", replace("ht.seed = uintptr(runtime_rand())", "ht.seed = 1")),

	// Random numbers.
	in("runtime/rand.go",
		after("func rand() uint64 {", "if exactInRun(getg()) { return exact.mapSeed };"),
		after("func maps_rand() uint64 {", "if exact.on { return exactMapOrder() };"),
		after("func legacy_fastrand() uint32 {", "if exact.on { return uint32(exactRand()) };"),
		after("func legacy_fastrandn(n uint32) uint32 {", "if exact.on { return uint32(exactRand() >> 32 * uint64(n) >> 32) };"),
		after("func legacy_fastrand64() uint64 {", "if exact.on { return exactRand() };"),
	).Appending(seededRuntime),
	in("math/rand/rand.go", drawFromRun),
	in("math/rand/v2/rand.go", drawFromRun),
	in("os/tempfile.go", drawFromRun),
	in("crypto/internal/sysrand/rand.go",
		after("func Read(b []byte) {", "if exactRead(b) { return };"),
	).Appending("\n//go:linkname exactRead runtime.exactRead\n//go:noescape\nfunc exactRead(b []byte) bool\n"),

	// Ties among the cases of a select, and among timers.
	in("runtime/select.go",
		replace("cheaprandn(", "exactTieN("),
		after("nsends, nrecvs int, block bool) (int, bool) {", "exactPoll();"),
	),
	in("runtime/chan.go", after("func selectnbrecv(elem unsafe.Pointer, c *hchan) (selected, received bool) {", "exactPoll();")),
	in("runtime/time.go", replace("t.rand = cheaprand()", "t.rand = exactTie()")),

	// Goroutine order.
	in("runtime/proc.go",
		after("func runqput(pp *p, gp *g, next bool) {", "if exactPut(gp, next) { return };"),
		after("func runqempty(pp *p) bool {", "if exactRunnable(pp) { return false };"),
		before("// local runq\n", "if gp := exactNext(pp); gp != nil { return gp, false, false }"),
		before("if preempted && sched.gcwaiting.Load() {", "if exactYield(gp, preempted) {} else"),
		// Clearing a large allocation yields by itself when it is asked to, which is preemption too.
		replace("// never return\n\t}\n\tgoschedImpl(gp, false)", "// never return\n\t}\n\tgoschedImpl(gp, exactQueues(gp))"),
		before("if syst := int64(pp.syscalltick); !sysretake",
			"if exactKeepsProcessor(thread.gp, now-pd.schedwhen) { thread.resume(); goto done };"),
	),
	in("runtime/debug.go",
		after("func GOMAXPROCS(n int) int {", "if exactInRun(getg()) { n = 0 };"),
		after("func SetDefaultGOMAXPROCS() {", "if exactInRun(getg()) { return };"),
	),
	in("runtime/mgc.go", after("func (t gcTrigger) test() bool {", "if exactHoldsGC(t) { return false };")),

	// A context keeps its children in a map keyed by pointers, which no seed can order.
	in("context/context.go",
		after("\t\"sync\"", `; "slices"`),
		replace("children map[canceler]struct{}", "born uint64; children map[canceler]uint64"),
		replace("make(map[canceler]struct{})", "make(map[canceler]uint64)"),
		replace("p.children[child] = struct{}{}", "p.born++; p.children[child] = p.born"),
		replace("for child := range c.children {", "for _, child := range byAge(c.children) {"),
	).Appending(childrenByAge),

	// A wait for a mutex is idle, and starves by the bubble's clock.
	in("runtime/runtime2.go", after("\tbubble  *synctestBubble", "; exactIdle bool")),
	in("runtime/synctest.go",
		after("type synctestBubble struct {", "exactSeeded bool"),
		replace("gp.waitreason.isIdleInSynctest() {\n\t\t\twasRunning", "exactIdle(gp) {\n\t\t\twasRunning"),
		replace("gp.waitreason.isIdleInSynctest() {\n\t\t\tisRunning", "exactParksIdle(bubble, gp) {\n\t\t\tisRunning"),
	),
	in("runtime/traceback.go", replace("gp.waitreason.isIdleInSynctest()", "exactIdle(gp)")),
	in("runtime/sema.go", after("func internal_sync_nanotime() int64 {", "if exact.on { return exactMutexClock() };")),
}

var drawFromRun = replace("//go:linkname runtime_rand runtime.rand\n", "//go:linkname runtime_rand runtime.exactRand\n")

const childrenByAge = `
func byAge(children map[canceler]uint64) []canceler {
	sorted := make([]canceler, 0, len(children))
	for child := range children {
		sorted = append(sorted, child)
	}
	slices.SortFunc(sorted, func(a, b canceler) int { return int(children[a] - children[b]) })
	return sorted
}
`
