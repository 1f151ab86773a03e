// Package text owns making other people's text safe for a terminal or a log.
package text

import (
	"strconv"
	"strings"
	"unicode"
)

const maxLine = 2000

// Line escapes line breaks, terminal escapes and other invisible characters, and bounds the length.
func Line(s string) string {
	if len(s) > maxLine {
		s = s[:maxLine] + "..."
	}
	return Escape(s, "")
}

// Escape writes each invisible character that is not in keep as a Go escape.
func Escape(s, keep string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) || strings.ContainsRune(keep, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
