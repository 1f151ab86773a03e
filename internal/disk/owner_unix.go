//go:build unix

package disk

import (
	"io/fs"
	"syscall"
)

// OwnerOf returns the owner of a file.
func OwnerOf(info fs.FileInfo) *Owner {
	stat := info.Sys().(*syscall.Stat_t)
	return &Owner{UID: int(stat.Uid), GID: int(stat.Gid)}
}
