package logline

import (
	"slices"
	"strings"
	"testing"
)

func TestErrors(t *testing.T) {
	errors := []string{
		`E0102 03:04:05.6 7 a.go:8] no such host`, "2000-01-01T00:00:00Z\tERROR\tReconciler error",
		`{"level":"error","msg":"refused"}`, `ts=1 level=ERROR msg=late`, `panic: nil map`,
	}
	others := []string{`I0102 03:04:05.6 7 a.go:8] no error here`, `level=info msg="0 errors"`}
	log := strings.Join(slices.Concat([]string{`ts=0 level=ERROR msg=late`}, errors, others), "\n")
	if got := Errors(log, 10); !slices.Equal(got, errors) {
		t.Errorf("got %q", got)
	}
	if got := Errors(log, 1); !slices.Equal(got, errors[4:]) {
		t.Errorf("got %q", got)
	}
}
