package shard

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestTheSplitIsDisjointAndComplete(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		of, items := rapid.IntRange(1, 20).Draw(t, "of"), rapid.IntRange(0, 100).Draw(t, "items")
		owners := make([]int, items)
		for index := 1; index <= of; index++ {
			var s Shard
			if err := s.Set(fmt.Sprintf("%d/%d", index, of)); err != nil {
				t.Fatal(err)
			}
			mine := 0
			for item := range owners {
				if s.Owns(uint64(item)) {
					if s.Item(mine) != item {
						t.Fatalf("item %d of %s is %d, not %d", mine, s, s.Item(mine), item)
					}
					owners[item]++
					mine++
				}
			}
			if mine != s.Share(items) {
				t.Fatalf("%s owns %d, and its share is %d", s, mine, s.Share(items))
			}
		}
		for item, n := range owners {
			if n != 1 {
				t.Fatalf("item %d has %d owners", item, n)
			}
		}
	})
}

func TestBadShards(t *testing.T) {
	for _, text := range []string{"", "2", "a/b", "0/4", "5/4", "1/0", "-1/4", "1/2/3", "1/99999"} {
		if new(Shard).Set(text) == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
