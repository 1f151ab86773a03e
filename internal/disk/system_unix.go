//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// open opens a file or a directory for reading. Without O_NONBLOCK, a FIFO would wait for a writer.
func open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// OwnerOf returns the owner of a file.
func OwnerOf(info fs.FileInfo) *Owner {
	stat := info.Sys().(*syscall.Stat_t)
	return &Owner{UID: int(stat.Uid), GID: int(stat.Gid)}
}

// IsFull reports whether err means that the disk, or the user's share of it, is full.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func stampOf(info fs.FileInfo) Stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changeTime(stat), Inode: stat.Ino}
}
