package patch

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed sandbox/*.js sandbox/*.cjs
var embedded embed.FS

// Sum identifies the wrappers' source.
func Sum() string { return "" }

type declaration struct{ file, local, export string }

type plan map[*fix]string

func (p plan) block(file string) (*Block, error) {
	var choices []choice
	for _, f := range fixes {
		if p[f] != "" && f.file == file {
			choices = append(choices, choice{f.name, declaration{file, f.export, f.export}, wrapper(fmt.Sprintf(p[f], "original"))})
		}
	}
	if len(choices) == 0 {
		return nil, nil
	}
	block, err := newBlock(choices)
	return &block, err
}

func familiesOf(name string) []Family {
	family, _, _ := strings.Cut(strings.ToLower(name), " ")
	if family == "chat" {
		return []Family{"kimi", "chat"}
	}
	return []Family{Family(family)}
}
