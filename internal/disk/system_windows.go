package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// open opens a file or a directory for reading, and leaves other programs free to delete or rename
// it meanwhile. os.Open does not, and DSH deletes its installer's lock without a second try: a lock
// left behind would jam every plugin operation until DSH restarts.
func open(path string) (*os.File, error) {
	const shareEverything = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const allowDirectory = windows.FILE_FLAG_BACKUP_SEMANTICS
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, shareEverything, nil, windows.OPEN_EXISTING, allowDirectory, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// OwnerOf returns nil: Windows has no Unix owner.
func OwnerOf(fs.FileInfo) *Owner { return nil }

// IsFull reports whether err means that the disk, or the user's share of it, is full.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// stampOf uses only what Windows tells without opening the file. The time of creation tells one
// installed copy from the next, as the inode does elsewhere.
func stampOf(info fs.FileInfo) Stamp {
	created := info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()
	modified := info.ModTime().UnixNano()
	return Stamp{Size: info.Size(), Modified: modified, Changed: max(created, modified), Inode: uint64(created)}
}
