package simulated

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/kube"
)

// A seat is a number of two digits in this base, each in a label of its own.
const (
	seatBase = 32
	maxSeats = seatBase * seatBase
)

var seatLabels = [...]string{"seatrial.dev/row", "seatrial.dev/seat"}

// Seats number the runs that share a server, so that each sees its own Nodes and PersistentVolumes, and those of no
// run. A selector cannot say "this value, or no such label", but it can rule out all other values if they are few.
// The zero value is ready, and may be used from any goroutine.
type Seats struct {
	mu    sync.Mutex
	taken [maxSeats]bool
}

type seat struct {
	seats  *Seats
	number int
	// used says that there may be objects with the seat's labels.
	used bool
}

func (s *Seats) take() (*seat, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number := slices.Index(s.taken[:], false)
	if number < 0 {
		return nil, fmt.Errorf("at most %d runs can share a control plane", maxSeats)
	}
	s.taken[number] = true
	return &seat{seats: s, number: number}, nil
}

func (s *seat) release() {
	s.seats.mu.Lock()
	defer s.seats.mu.Unlock()
	s.seats.taken[s.number] = false
}

func (s *seat) digits() [len(seatLabels)]int {
	return [...]int{s.number / seatBase, s.number % seatBase}
}

func (s *seat) labels() map[string]string {
	labels := map[string]string{}
	for i, digit := range s.digits() {
		labels[seatLabels[i]] = strconv.Itoa(digit)
	}
	return labels
}

func (s *seat) holds(obj kube.Object) bool {
	for key, value := range s.labels() {
		if obj.GetLabels()[key] != value {
			return false
		}
	}
	return true
}

// selector passes over the objects of every other seat.
func (s *seat) selector() string {
	var terms []string
	for i, digit := range s.digits() {
		var others []string
		for other := range seatBase {
			if other != digit {
				others = append(others, strconv.Itoa(other))
			}
		}
		terms = append(terms, fmt.Sprintf("%s notin (%s)", seatLabels[i], strings.Join(others, ",")))
	}
	return strings.Join(terms, ",")
}
