package store

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/internal/checksums"
)

const (
	// archive is hidden, so that a pattern such as **/junit.xml finds only the present report.
	archive = ".earlier"
	// maxEarlier is how many earlier reports it holds, besides those that must not be deleted.
	maxEarlier = 3
)

// setAside moves the files into a new numbered folder of the archive, and drops the oldest there.
func setAside(dir string, names []string) (to string, err error) {
	if len(names) == 0 {
		return "", nil
	}
	numbers := append([]int{0}, archived(dir)...)
	numbers = append(numbers[1:], slices.Max(numbers)+1)
	folder := func(number int) string { return filepath.Join(dir, archive, strconv.Itoa(number)) }
	to = folder(numbers[len(numbers)-1])
	// Folders need room and moves hardly do, so a disk that fills up leaves the report in one piece.
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o755); err != nil {
			return "", fmt.Errorf("setting the earlier report aside: %w", err)
		}
	}
	if err := takeAway(dir, names, func(name string) error {
		return os.Rename(filepath.Join(dir, name), filepath.Join(to, name))
	}); err != nil {
		return "", fmt.Errorf("setting the earlier report aside: %w", err)
	}
	var spare []string
	for _, number := range numbers {
		if isSpare(folder(number)) {
			spare = append(spare, folder(number))
		}
	}
	for _, old := range spare[:max(0, len(spare)-maxEarlier)] {
		// What cannot be removed is only kept longer.
		_ = takeAway(old, written(old), func(name string) error { return os.Remove(filepath.Join(old, name)) })
		os.Remove(old)
	}
	return to, nil
}

// isSpare reports whether an earlier report may be deleted: it has no certificate, and its files are known to be as
// seatrial wrote them. The list of checksums is written last, so a file that it leaves out must not be newer.
func isSpare(dir string) bool {
	sums, err := checksums.Load(dir)
	list, statErr := os.Stat(filepath.Join(dir, checksums.File))
	if err != nil || statErr != nil || exists(filepath.Join(dir, Certificate)) {
		return false
	}
	return !slices.ContainsFunc(written(dir), func(name string) bool {
		file := filepath.Join(dir, name)
		if sum, listed := sums[name]; listed {
			now, err := checksums.OfFile(file)
			return err != nil || now != sum
		}
		info, err := os.Stat(file)
		return err != nil || info.ModTime().After(list.ModTime())
	})
}

func archived(dir string) (numbers []int) {
	entries, _ := os.ReadDir(filepath.Join(dir, archive)) // there may be none yet
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil && entry.IsDir() {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// takeAway also removes each folder that it leaves empty.
func takeAway(dir string, names []string, take func(name string) error) error {
	for _, name := range names {
		if err := take(name); err != nil {
			return err
		}
		for parent := path.Dir(name); parent != "." && os.Remove(filepath.Join(dir, parent)) == nil; {
			parent = path.Dir(parent)
		}
	}
	return nil
}
