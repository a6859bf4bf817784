package target

import (
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// Log is what some containers have printed. It may be of any pod, such as a Job's.
type Log struct {
	// When is a CEL condition on pod and container, which is a name. With none, the entry is for every container.
	When string `json:"when,omitempty"`
	// Reply is a CEL expression that gives the text.
	Reply string `json:"reply" file:"required"`
}

func (t memberChecker) checkLogs(list yamlfile.Node) {
	for i, log := range t.Logs {
		checkIfGiven(log.When, expr.Log.CheckCondition, list.Item(i).Key("when"))
		checkIfGiven(log.Reply, expr.Log.Check, list.Item(i).Key("reply"))
	}
}
