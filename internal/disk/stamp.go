package disk

import (
	"os"
	"time"
)

// A Stamp is the metadata that changes whenever a file's content does, so that an unchanged file
// need not be read again. The time of modification alone would not do, because pnpm installs every
// file with the time that it has in pnpm's store. The zero Stamp matches no file.
type Stamp struct {
	Size int64
	// Modified and Changed are in Unix nanoseconds. Changed is set by the system, not by programs.
	Modified, Changed int64
	Inode             uint64
}

// StampNow returns the stamp of a file or a directory, or the zero Stamp if there is none at path.
func StampNow(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return stampOf(info)
}

// Matches reports whether the file at path is certain to be the one that was stamped.
func (s Stamp) Matches(path string) bool {
	return s != Stamp{} && s == StampNow(path)
}

// settledStamp gives the zero Stamp for a file that has only just changed. A second write within
// the same tick of the file system's clock would leave its metadata as it is.
func settledStamp(info os.FileInfo) Stamp {
	stamp := stampOf(info)
	tick := 20 * time.Millisecond
	if keepsWholeSeconds := stamp.Changed%int64(time.Second) == 0; keepsWholeSeconds {
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(0, stamp.Changed)) < tick {
		return Stamp{}
	}
	return stamp
}
