package binaries

import "fmt"

// Series returns the versions that can be asked for, such as "1.34", oldest first.
func Series() (all []string) {
	for minor := oldestMinor; minor <= newestMinor; minor++ {
		all = append(all, fmt.Sprintf("1.%d", minor))
	}
	return all
}
