package disk

import "io/fs"

// OwnerOf returns nil: Windows has no Unix owner.
func OwnerOf(fs.FileInfo) *Owner { return nil }
