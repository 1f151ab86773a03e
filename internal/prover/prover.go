// Package prover owns running the proof within its limits, and remembering what it found.
package prover

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/node"
)

// A fix that ran out of time may only have met a busy machine. It is tried again after a pause
// that doubles each time, between these two.
const firstPause, longestPause = time.Second, 10 * time.Minute

// A Prover proves packages, and remembers its verdicts in a state directory.
type Prover struct {
	StateDir string

	// unsettled is the last proof, if one of its fixes ran out of time. It is used until retryAt, and never stored.
	unsettled *Proof
	retryAt   time.Time
	pause     time.Duration
}

// Prove returns a proof of the package at root as it is now. An error, which is ErrFailed, says nothing about the package.
func (p *Prover) Prove(root string) (proof *Proof, err error) {
	var precedent patch.Precedent
	if load(p.precedentPath(), &precedent) {
		proof = proofOf(root, precedent.For)
	}
	// The precedent holds if the probes would run the very code that they last ran, as after most upgrades.
	if proof == nil || proof.Failure != "" {
		if proof, err = proveInChild(root); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrFailed, err)
		}
	}
	if p.unsettled != nil && !p.unsettled.Describes(root) {
		p.pause = 0
	}
	p.unsettled = nil
	if proof.Unsettled {
		p.pause = min(max(2*p.pause, firstPause), longestPause)
		p.retryAt = time.Now().Add(p.pause)
	}
	return proof, nil
}

// Remember keeps a proof for Remembered and for Prove. It may fail or be cut short: all that is lost is time.
func (p *Prover) Remember(root string, proof *Proof) {
	if proof.Unsettled {
		p.unsettled = proof
		return
	}
	if proof.Precedent != nil {
		store(p.precedentPath(), proof.Precedent)
	}
	alone := *proof
	alone.Precedent = nil
	store(p.verdictPath(root), &alone)
}

// Remembered returns an earlier proof of the package at root if no file that it read has changed, or else nil.
func (p *Prover) Remembered(root string) *Proof {
	if p.unsettled != nil && time.Now().Before(p.retryAt) && p.unsettled.Describes(root) {
		return p.unsettled
	}
	proof := &Proof{}
	if !load(p.verdictPath(root), proof) || (proof.NodeSetting != "" && proof.NodeSetting != node.Setting()) {
		return nil
	}
	unchanged, restamped := proof.compare(root)
	if !unchanged {
		return nil
	}
	if restamped {
		p.Remember(root, proof)
	}
	return proof
}

func (p *Prover) verdictPath(root string) string {
	return filepath.Join(p.StateDir, "verdicts", disk.Key(root)+".gob")
}

// precedentPath does not depend on the package's root, which pnpm names after the version.
func (p *Prover) precedentPath() string {
	return filepath.Join(p.StateDir, "verdicts", "precedent.gob")
}

func store(path string, value any) {
	var encoded bytes.Buffer
	if gob.NewEncoder(&encoded).Encode(value) != nil {
		return
	}
	if _, err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return
	}
	if os.WriteFile(path, append(seal(encoded.Bytes()), encoded.Bytes()...), 0o600) == nil {
		disk.Adopt(path)
	}
}

// load reports whether the file has a whole value that this very build stored.
func load(path string, value any) bool {
	file, err := disk.Read(path)
	if err != nil || len(file.Data) < crc32.Size {
		return false
	}
	storedSeal, encoded := file.Data[:crc32.Size], file.Data[crc32.Size:]
	return bytes.Equal(storedSeal, seal(encoded)) && gob.NewDecoder(bytes.NewReader(encoded)).Decode(value) == nil
}

// seal is a checksum that fits only a whole verdict, made by this very build.
func seal(encoded []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(thisBuild()), crc32.IEEETable, encoded))
}

// thisBuild tells builds apart, since unreleased commits share a version but not their probes.
var thisBuild = sync.OnceValue(func() []byte {
	identity := []byte(buildinfo.Version)
	self, _ := os.Executable()
	if info, err := os.Stat(self); err == nil {
		identity = fmt.Append(identity, " ", info.Size(), " ", info.ModTime().UnixNano())
	}
	return identity
})
