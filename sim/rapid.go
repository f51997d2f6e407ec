package sim

import (
	"fmt"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A rapidTB keeps rapid from ending the test before the story is told.
type rapidTB struct {
	TB
	errors strings.Builder
	failed bool
}

// flag returns the one that rapid has said reproduces its failure.
func (t *rapidTB) flag() string { return compat.RapidFlag(t.errors.String()) }

func (t *rapidTB) Errorf(format string, args ...any) {
	t.failed = true
	fmt.Fprintf(&t.errors, format+"\n", args...)
}

func (t *rapidTB) Fatalf(format string, args ...any) { t.Errorf(format, args...) }
func (t *rapidTB) Error(args ...any)                 { t.Errorf("%s", fmt.Sprint(args...)) }
func (t *rapidTB) Fatal(args ...any)                 { t.Error(args...) }
func (t *rapidTB) Log(args ...any)                   { t.Logf("%s", fmt.Sprint(args...)) }
func (t *rapidTB) Skipf(format string, args ...any)  { t.Logf(format, args...) }
func (t *rapidTB) Skip(args ...any)                  { t.Log(args...) }
func (t *rapidTB) SkipNow()                          {}
func (t *rapidTB) Fail()                             { t.failed = true }
func (t *rapidTB) FailNow()                          { t.failed = true }
func (t *rapidTB) Failed() bool                      { return t.failed }

// noTest stands in for a test where there is none.
type noTest struct{ name string }

func (noTest) Helper()               {}
func (t noTest) Name() string        { return t.name }
func (noTest) Logf(string, ...any)   {}
func (noTest) Fatalf(string, ...any) {}
