package merge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/shard"
)

// checkShards returns an error for parts that overlap, and names those that are missing.
func checkShards(parts []part) (missing []string, err error) {
	// A whole is the work that some shards split. Searches with different seeds are different wholes.
	wholes := map[string]map[shard.Shard]string{}
	for _, p := range parts {
		s := shard.Shard{Index: 1, Of: 1}
		if p.Shard != "" {
			if err := s.Set(p.Shard); err != nil {
				return nil, fmt.Errorf("%s: the report's shard is %q: %w", p.dir, p.Shard, err)
			}
		} else if p.Exploration == nil {
			continue
		}
		name := p.cell()
		if p.Exploration != nil {
			name += fmt.Sprintf(", seed %d", p.Exploration.Seed)
		}
		if wholes[name] == nil {
			wholes[name] = map[shard.Shard]string{}
		}
		for other, dir := range wholes[name] {
			if other.Of != s.Of || other == s {
				return nil, fmt.Errorf("%s has part %s and %s has part %s of %s; they overlap", dir, other, p.dir, s, name)
			}
		}
		wholes[name][s] = p.dir
	}
	for _, name := range slices.Sorted(maps.Keys(wholes)) {
		of := slices.Collect(maps.Keys(wholes[name]))[0].Of
		for index := 1; index <= of; index++ {
			if s := (shard.Shard{Index: index, Of: of}); wholes[name][s] == "" {
				missing = append(missing, fmt.Sprintf("shard %s of %s is missing", s, name))
			}
		}
	}
	return missing, nil
}
