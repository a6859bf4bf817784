// Package redact keeps secret values out of what a run writes.
//
// Each value becomes a placeholder of its own, so values that differed still differ, and the judge reads the same
// history. A value that the trace needs as a name or as one of its own words is left as it is everywhere.
package redact

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	// minUserValue is the length from which a value of the user's is looked for.
	minUserValue = prefixLength
	// minValue is the same for all other values, and for the lines of a value.
	minValue = 8
)

// setting matches what configures a program and guards nothing: a switch, a port, a size or a duration.
var setting = regexp.MustCompile(`^(?:(?i:true|false|null|none)|\d{1,5}(?:\.\d+)?(?:[A-Za-z]i?|ms)?)$`)

// Secrets is the set of a run's secret values. The zero value is ready, and any goroutine may use it.
type Secrets struct {
	mu    sync.Mutex
	index index
	// count and size are the number of values, and their length together.
	count, size int
	// hosts holds the DNS names of the run's Services and pods. A part of one is no secret.
	hosts map[string]bool
	// versions numbers the values that Secrets have had.
	versions map[[sha256.Size]byte]int
	// fresh holds the spellings that Fingerprints has not yet given.
	fresh []*spelling
}

// Add hides a value that was made during the run, such as a token.
func (s *Secrets) Add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(value, minValue)
}

// AddFromUser hides values from the user's files or environment, each whole and line by line.
func (s *Secrets) AddFromUser(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if value = strings.TrimSpace(value); setting.MatchString(value) {
			continue
		}
		var dumps []string
		if len(value) >= minValue {
			// Go prints a Secret's bytes in these ways with %x and %v.
			dumps = []string{hex.EncodeToString([]byte(value)), strings.Trim(fmt.Sprintf("%d", []byte(value)), "[]")}
		}
		s.add(value, minUserValue, dumps...)
		for line := range strings.Lines(value) {
			s.add(line, minValue)
		}
	}
}

func (s *Secrets) add(value string, minLength int, otherSpellings ...string) {
	if value = strings.TrimSpace(value); len(value) < minLength || s.index.spellings[value] != nil {
		return
	}
	s.count, s.size = s.count+1, s.size+len(value)
	// A URL's query has "+" for a space, and Go indents the further lines of a panic's message.
	plus, indented := strings.ReplaceAll(value, " ", "+"), strings.ReplaceAll(value, "\n", "\n\t")
	for _, text := range append(otherSpellings, value, plus, indented) {
		if added := s.index.add(text, s.count); added != nil {
			s.fresh = append(s.fresh, added)
		}
	}
}

// Size returns the number of values, and their length together.
func (s *Secrets) Size() (values, length int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count, s.size
}

// Observe returns obj as a trace may hold it: a Secret has numbers for values, which are hidden from then on.
func (s *Secrets) Observe(obj kube.Object) kube.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch obj := obj.(type) {
	case *corev1.Service:
		s.addHost(obj.Name, obj.Namespace)
	case *corev1.Pod:
		if obj.Spec.Subdomain != "" {
			s.addHost(cmp.Or(obj.Spec.Hostname, obj.Name)+"."+obj.Spec.Subdomain, obj.Namespace)
		}
	case *corev1.Secret:
		secret := obj.DeepCopy()
		// The order numbers the placeholders, which must be the same in a replay.
		for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
			s.add(string(secret.Data[key]), minValue)
			secret.Data[key] = s.version(secret.Data[key])
		}
		delete(secret.Annotations, corev1.LastAppliedConfigAnnotation)
		return secret
	}
	return obj
}

// version shows that a value has changed, and nothing else of it.
func (s *Secrets) version(value []byte) []byte {
	if s.versions == nil {
		s.versions = map[[sha256.Size]byte]int{}
	}
	sum := sha256.Sum256(value)
	if s.versions[sum] == 0 {
		s.versions[sum] = len(s.versions) + 1
	}
	return fmt.Append(nil, "#", s.versions[sum])
}

func (s *Secrets) addHost(name, namespace string) {
	if s.hosts == nil {
		s.hosts = map[string]bool{}
	}
	s.hosts[name+"."+namespace+".svc.cluster.local"] = true
}

// Scrub replaces each secret value in text, in whatever encoding it stands there.
func (s *Secrets) Scrub(text []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count == 0 {
		return text
	}
	return []byte(s.scrub(string(text)))
}

// ScrubProse is Scrub for sentences that were written from a redacted trace. An ordinary word in them is their own.
func (s *Secrets) ScrubProse(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return replace(text, slices.DeleteFunc(s.find(text), func(m match) bool { return m.isWord }))
}

// In reports whether Scrub would change text.
func (s *Secrets) In(text []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count > 0 && len(s.find(string(text))) > 0
}

func (s *Secrets) scrub(text string) string { return replace(text, s.find(text)) }

// find returns the places of the values that are not public.
func (s *Secrets) find(text string) []match {
	if s.count == 0 {
		return nil
	}
	return slices.DeleteFunc(search(text, s.index.minLength, maxLayers, s.index.find), s.isPublic)
}

func (s *Secrets) isPublic(m match) bool {
	if !m.public && strings.Contains(m.text, ".") {
		for host := range s.hosts {
			m.public = m.public || strings.Contains(host, m.text)
		}
	}
	return m.public
}

// replace puts a placeholder for each match that does not lie within another.
func replace(text string, matches []match) string {
	if len(matches) == 0 {
		return text
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end, a.number-b.number) })
	var clean strings.Builder
	done := 0
	for _, m := range matches {
		if m.end > done {
			fmt.Fprintf(&clean, "%sREDACTED-%d", text[done:max(done, m.start)], m.number)
			done = m.end
		}
	}
	return clean.String() + text[done:]
}
