package text

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

// OwnCommand returns a command line that runs this program with args. The program is rarely on
// PATH, so it is named in the way that it was started.
func OwnCommand(args ...string) string {
	if startedByNpx := os.Getenv("npm_lifecycle_event") == "npx" && os.Getenv("DSH_CHANNEL_GUARD_PACKAGE_DIR") != ""; startedByNpx {
		return Command("npx", append([]string{"dsh-channel-guard"}, args...)...)
	}
	return Command(os.Args[0], args...)
}

// Command returns a command line that can be pasted into this system's shells.
func Command(program string, args ...string) string {
	words := []string{quote(program)}
	// PowerShell takes a line that opens with a quote for a string, so the drive stays outside it.
	if drive := filepath.VolumeName(program); drive != "" {
		words[0] = drive + quote(program[len(drive):])
	}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return Escape(strings.Join(words, " "), "")
}

func quote(word string) string {
	onWindows := runtime.GOOS == "windows"
	isSpecial := func(r rune) bool {
		isPlain := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:@", r) || (onWindows && r == '\\')
		return !isPlain
	}
	// PowerShell gives a meaning to @ at the start of a word.
	needsQuotes := word == "" || strings.ContainsFunc(word, isSpecial) || (onWindows && word[0] == '@')
	switch {
	case !needsQuotes:
		return word
	case onWindows:
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
