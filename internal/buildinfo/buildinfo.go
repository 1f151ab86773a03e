// Package buildinfo owns the identity of the binary. Both values must match manifest.json.
package buildinfo

const (
	// Version is the guard's release.
	Version = "0.3.0"
	// Protocol numbers the JSON lines that `watch` sends to the plugin.
	Protocol = 1
)
