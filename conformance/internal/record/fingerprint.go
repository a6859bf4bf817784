package record

import (
	"bytes"
	"crypto/sha256"
)

// fingerprint lets another process recognise one form of a secret value, without being told it.
type fingerprint struct {
	Length int `json:"secretLength"`
	// Sum is the low bits of the sum of its bytes, which spares most of the hashing.
	Sum  uint8  `json:"sum"`
	Hash []byte `json:"hash"`
}

// fingerprintStart begins each line of a spool that is a fingerprint.
var fingerprintStart = []byte(`{"secretLength":`)

// fingerprints returns those of the values that were added since the last call.
func (s *Secrets) fingerprints() (all []fingerprint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range s.fresh {
		for _, form := range s.values[value] {
			hash := sha256.Sum256(form)
			f := fingerprint{Length: len(form), Hash: hash[:]}
			for _, b := range form {
				f.Sum += b
			}
			all = append(all, f)
		}
	}
	s.fresh = nil
	return all
}

// findIn returns what the fingerprint was taken of; nil if the text does not have it.
func (f fingerprint) findIn(text []byte) []byte {
	var sum uint8
	for end, b := range text {
		start := end + 1 - f.Length
		if sum += b; start < 0 || start > end {
			continue
		}
		if sum == f.Sum {
			if hash := sha256.Sum256(text[start : end+1]); bytes.Equal(hash[:], f.Hash) {
				return text[start : end+1]
			}
		}
		sum -= text[start]
	}
	return nil
}
