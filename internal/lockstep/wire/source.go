package wire

import "embed"

// Source is the rest of this package, for the overlay.
//
//go:embed conn.go listener.go monitor.go mux.go turn.go
var Source embed.FS
