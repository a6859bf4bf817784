package redact

import (
	"bytes"
	"crypto/sha256"
)

// Fingerprint lets another process recognise one spelling of a secret value, without being told it.
type Fingerprint struct {
	Length int `json:"secretLength"`
	// Sum is the low bits of the sum of its bytes, which spares most of the hashing.
	Sum  uint8  `json:"sum"`
	Hash []byte `json:"hash"`
	// Number is that of the value's placeholder.
	Number int `json:"number"`
}

// Fingerprints returns those of the values that were added since the last call.
func (s *Secrets) Fingerprints() (all []Fingerprint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range s.fresh {
		hash := sha256.Sum256([]byte(spelling.text))
		f := Fingerprint{Length: len(spelling.text), Hash: hash[:], Number: spelling.number}
		for _, b := range []byte(spelling.text) {
			f.Sum += b
		}
		all = append(all, f)
	}
	s.fresh = nil
	return all
}

// Recognize returns those of another process's secrets that its output shows, in any encoding.
func Recognize(fingerprints []Fingerprint, output []byte) *Secrets {
	s := &Secrets{}
	search(string(output), prefixLength, maxLayers, func(text string) []match {
		for _, f := range fingerprints {
			if found := f.findIn(text); len(found) >= prefixLength && s.index.add(found, f.Number) != nil {
				s.count++
			}
		}
		return nil
	})
	return s
}

// findIn returns what the fingerprint was taken of; empty if the text does not have it.
func (f Fingerprint) findIn(text string) string {
	var sum uint8
	for end := range len(text) {
		start := end + 1 - f.Length
		if sum += text[end]; start < 0 || start > end {
			continue
		}
		if sum == f.Sum {
			if hash := sha256.Sum256([]byte(text[start : end+1])); bytes.Equal(hash[:], f.Hash) {
				return text[start : end+1]
			}
		}
		sum -= text[start]
	}
	return ""
}
