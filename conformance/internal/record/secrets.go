package record

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	redacted = "REDACTED"
	// shortest keeps values such as "true" and "5672" from being scrubbed out of everything.
	shortest = 8
)

// Secrets collects the values of Secrets, so that copies of them elsewhere can be removed too.
type Secrets struct {
	mu sync.Mutex
	// values holds the forms in which each value may appear.
	values map[string][][]byte
	// public holds names and API groups. A value that is part of one is no secret, and the trace needs it.
	public map[string]bool
}

// Add makes a value secret.
func (s *Secrets) Add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(value)
}

func (s *Secrets) add(value string) {
	if value = strings.TrimSpace(value); len(value) >= shortest {
		if s.values == nil {
			s.values = map[string][][]byte{}
		}
		s.values[value] = forms(value)
	}
}

// forms has the longest first. JSON may be quoted inside JSON, as in an annotation, and each encoder may escape HTML or not.
func forms(value string) [][]byte {
	var texts []string
	for _, once := range []string{quote(value, true), quote(value, false)} {
		texts = append(texts, quote(once, true), quote(once, false), once)
	}
	texts = append(texts, value, base64.StdEncoding.EncodeToString([]byte(value)))
	slices.SortFunc(texts, longestFirst)
	var all [][]byte
	for _, text := range slices.Compact(texts) {
		all = append(all, []byte(text))
	}
	return all
}

func quote(text string, escapeHTML bool) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // a string always encodes
	return string(quoted.Bytes()[1 : quoted.Len()-2])
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

// redact returns obj, or for a Secret a copy that keeps only the keys.
func (s *Secrets) redact(obj kube.Object) kube.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.public == nil {
		s.public = map[string]bool{}
	}
	kind := kube.KindOf(obj)
	for _, text := range []string{obj.GetName(), obj.GetNamespace(), kind.Group, kind.Kind} {
		s.public[text] = true
	}
	secret, ok := obj.(*corev1.Secret)
	if !ok {
		return obj
	}
	secret = secret.DeepCopy()
	for key, value := range secret.Data {
		s.add(string(value))
		secret.Data[key] = nil
	}
	delete(secret.Annotations, corev1.LastAppliedConfigAnnotation)
	return secret
}

// Scrub replaces each secret value in text: as it is, in base64, and as JSON would quote it.
func (s *Secrets) Scrub(text []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Longest first, so that a value inside another does not leave the rest of that one readable.
	values := slices.SortedFunc(maps.Keys(s.values), longestFirst)
	for _, value := range values {
		for _, form := range s.values[value] {
			if bytes.Contains(text, form) && !s.isPublic(value) {
				text = bytes.ReplaceAll(text, form, []byte(redacted))
			}
		}
	}
	return text
}

func (s *Secrets) isPublic(value string) bool {
	for text := range s.public {
		if strings.Contains(text, value) {
			return true
		}
	}
	return false
}
