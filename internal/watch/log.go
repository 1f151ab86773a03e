package watch

import (
	"io"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
)

// A Log writes JSON lines to guard.log, which is bounded, and plain words to a console.
type Log struct {
	file           *lumberjack.Logger
	toFile, toBoth zerolog.Logger
	// underPlugin is set if the plugin will say whether DSH must restart.
	underPlugin bool
}

// NewLog returns a Log for the state directory.
func NewLog(console io.Writer, underPlugin bool) *Log {
	file := &lumberjack.Logger{Filename: filepath.Join(locate.StateDir(), "guard.log"), MaxSize: 1, MaxBackups: 1}
	plain := zerolog.ConsoleWriter{
		Out: console, NoColor: true, TimeFormat: time.TimeOnly, FieldsExclude: []string{"state", "root", "receipt"},
	}
	toFile := zerolog.New(file).With().Timestamp().Logger()
	return &Log{file: file, toFile: toFile, toBoth: toFile.Output(zerolog.MultiLevelWriter(file, plain)), underPlugin: underPlugin}
}

func (l *Log) addStatus(status Status) {
	level, _ := zerolog.ParseLevel(status.Level)
	event := l.toBoth.WithLevel(level).Str("state", string(status.State)).Str("root", status.Root)
	if status.Receipt != "" {
		event = event.Str("receipt", status.Receipt)
	}
	if l.underPlugin {
		l.write(event, status.Summary)
	} else {
		l.write(event, status.Message)
	}
}

// addPluginLine writes only to the file, since the plugin prints its own lines.
func (l *Log) addPluginLine(message string) {
	l.write(l.toFile.Info(), text.Line(message))
}

func (l *Log) write(event *zerolog.Event, message string) {
	// lumberjack would make a deleted state directory again, but readable by everyone.
	_, _ = disk.MakeDir(filepath.Dir(l.file.Filename))
	event.Msg(message)
	// Every profile's sidecar shares the file, so none keeps it open across another's rotation.
	_ = l.file.Close()
	disk.Adopt(l.file.Filename)
}
