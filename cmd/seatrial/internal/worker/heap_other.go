//go:build !linux

package worker

func widenPages() {}
