package rest_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/sim/internal/rest"
)

func TestFilesAllowAQuietPeriodUpToTheLongestWait(t *testing.T) {
	for _, file := range []reflect.Type{reflect.TypeFor[format.Spec](), reflect.TypeFor[format.Settings]()} {
		quiet, _ := file.FieldByName("Quiet")
		if longest, _ := time.ParseDuration(quiet.Tag.Get("longest")); longest != rest.LongestWait {
			t.Errorf("%s allows %s, and a wait for rest ends after %s", file, longest, rest.LongestWait)
		}
	}
}
