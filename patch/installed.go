package patch

import (
	"bytes"
	"slices"
	"strings"
	"sync"
)

// installed is the package as it is on disk, with whatever blocks earlier runs have put there.
type installed struct {
	read Reader
	// blocks maps each file that was read and has blocks to its []span.
	blocks sync.Map
}

// withoutBlocks is the Reader of the package as upstream made it.
func (i *installed) withoutBlocks(file string) ([]byte, error) {
	source, err := i.read(file)
	if spans := findSpans(source); len(spans) > 0 {
		i.blocks.Store(file, spans)
	}
	return Cut(source), err
}

// withNewerBlocksOnly is the Reader of the package with only the blocks of newerBlocks in it.
func (i *installed) withNewerBlocksOnly(file string) ([]byte, error) {
	source, err := i.read(file)
	if isOneNewerBlock(findSpans(source)) {
		return source, err
	}
	return Cut(source), err
}

func isOneNewerBlock(spans []span) bool {
	return len(spans) == 1 && spans[0].isNewer()
}

// has reports whether a block is on disk.
func (i *installed) has(block *Block) bool {
	source, _ := i.read(block.File)
	return block.isIn(source)
}

// wraps reports whether a block on disk, of any release, wraps the function.
func (i *installed) wraps(file, function string) bool {
	source, _ := i.read(file)
	return slices.ContainsFunc(findSpans(source), func(s span) bool { return bytes.Contains(s.body, []byte(" "+function+" = ")) })
}

// newerBlocks lists the blocks that a later release of the guard wrote, with no Code.
func (i *installed) newerBlocks() (newer []Block) {
	for file, value := range i.blocks.Range {
		if spans := value.([]span); isOneNewerBlock(spans) {
			newer = append(newer, Block{File: file.(string), ID: spans[0].id})
		}
	}
	slices.SortFunc(newer, func(a, b Block) int { return strings.Compare(a.File, b.File) })
	return newer
}
