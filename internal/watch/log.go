package watch

import (
	"io"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

// NewLog returns a function that logs a status to the bounded log file and, in plain words, to console.
func NewLog(console io.Writer) func(Status) {
	file := &lumberjack.Logger{Filename: filepath.Join(locate.StateDir(), "guard.log"), MaxSize: 1, MaxBackups: 1}
	plain := zerolog.ConsoleWriter{
		Out: console, NoColor: true, TimeFormat: time.TimeOnly, FieldsExclude: []string{"state", "root"},
	}
	logger := zerolog.New(zerolog.MultiLevelWriter(file, plain)).With().Timestamp().Logger()
	return func(status Status) {
		// lumberjack would make a deleted state directory again, but readable by everyone.
		_, _ = disk.MakeDir(filepath.Dir(file.Filename))
		level, _ := zerolog.ParseLevel(status.Level)
		logger.WithLevel(level).Str("state", string(status.State)).Str("root", status.Root).Msg(status.Message)
		// Every profile's sidecar shares the file, so none keeps it open across another's rotation.
		_ = file.Close()
		disk.Adopt(file.Filename)
	}
}
