package expr

// Log is the scope of what a container has printed.
var Log = newScope(nil, "pod", "container", "resource")
