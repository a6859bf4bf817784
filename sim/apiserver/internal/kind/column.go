package kind

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/seatrial/seatrial/internal/kube"
)

// Column is one column of a Table.
type Column struct {
	metav1.TableColumnDefinition
	Cell func(kube.Object) any
}

// Age is the column that nearly every kind has.
var Age = Column{
	TableColumnDefinition: metav1.TableColumnDefinition{Name: "Age", Type: "string"},
	Cell:                  func(obj kube.Object) any { return Since(obj.GetCreationTimestamp().Time) },
}

// Since formats the time that has passed, as kubectl shows it.
func Since(t time.Time) string {
	if t.IsZero() {
		return "<unknown>"
	}
	return duration.HumanDuration(time.Since(t))
}
