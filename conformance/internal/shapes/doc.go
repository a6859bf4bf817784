// Package shapes has only tests. They hold the harness to a sound operator that can keep its members in many shapes,
// and to the examples.
package shapes
