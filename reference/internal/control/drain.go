package control

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

const memberTimeout = time.Second

// askLeavingMembers fills in what each leaving member says of its data.
func (r *Databases) askLeavingMembers(ctx context.Context, s *plan.State) {
	for _, m := range s.Below(s.Size()) {
		if m.Phase() == api.Leaving && m.Available() {
			m.Drain = &plan.Drain{}
			url := fmt.Sprintf("http://%s.%s.%s.svc:%d/shards", m.Pod.Name, s.DB.Name, s.DB.Namespace, plan.MemberPort)
			m.Drain.Err = r.getJSON(ctx, url, m.Drain)
			s.Members[m.Ordinal] = m
		}
	}
}

func (r *Databases) getJSON(ctx context.Context, url string, into *plan.Drain) error {
	ctx, cancel := context.WithTimeout(ctx, memberTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Transport: r.Transport}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}
