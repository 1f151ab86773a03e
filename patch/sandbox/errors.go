package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"sync"

	"github.com/dop251/goja"
)

// ErrSyntax means that a file has a mistake for which Node would refuse it too.
var ErrSyntax = errors.New("syntax error")

const (
	codeNotFound = "ERR_MODULE_NOT_FOUND"
	codeSyntax   = "ERR_SYNTAX"
)

// A nodeError is an error that is known outside any runtime, and that a sandbox throws as Node would.
type nodeError struct {
	// class is the global constructor, such as "SyntaxError".
	class string
	// code is Node's code for the error, if it has one.
	code    string
	message string
}

func (e *nodeError) Error() string { return e.message }

// Is lets Go callers tell a missing file and a mistake in the source from other errors.
func (e *nodeError) Is(target error) bool {
	return (target == fs.ErrNotExist && e.code == codeNotFound) || (target == ErrSyntax && e.code == codeSyntax)
}

// syntaxError is for source that Node refuses too.
func syntaxError(file string, line int, problem string) error {
	return &nodeError{"SyntaxError", codeSyntax, fmt.Sprintf("%s line %d: %s", file, line, problem)}
}

// cannotCompile is for source that goja refuses, and that Node may well run.
func cannotCompile(file string, line int, problem string) error {
	return &nodeError{class: "SyntaxError", message: fmt.Sprintf("%s line %d: %s", file, line, problem)}
}

// errorValue makes a JavaScript error of err.
func (s *Sandbox) errorValue(err error) goja.Value {
	known, ok := errors.AsType[*nodeError](err)
	if !ok {
		known = &nodeError{class: "Error"}
	}
	value := must(s.vm.New(s.vm.Get(known.class), s.vm.ToValue(err.Error())))
	if known.code != "" {
		_ = value.Set("code", known.code) // A new error takes any property.
	}
	return value
}

// throwIf throws err into the JavaScript that is running.
func (s *Sandbox) throwIf(err error) {
	if err != nil {
		panic(s.errorValue(err))
	}
}

// must passes on an error that came out of goja. Code in a task reports errors as goja's own functions do, by a panic.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// call calls a JavaScript function from inside a task.
func (s *Sandbox) call(function goja.Value, arguments ...any) goja.Value {
	callable, ok := goja.AssertFunction(function)
	if !ok {
		panic(s.vm.NewTypeError("%s is not a function", function))
	}
	values := make([]goja.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = s.vm.ToValue(argument)
	}
	return must(callable(goja.Undefined(), values...))
}

// describe returns the text of a thrown value, whose toString may itself throw.
func (s *Sandbox) describe(thrown goja.Value) string {
	text := "a value that cannot be shown"
	_ = s.vm.Try(func() { text = thrown.String() })
	return text
}

var packageFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(packageURL + `([^\n]+?):(\d+):\d+`)
})

// placeIn returns the innermost place in the package that a stack trace names, such as "lib/wire.js line 3", or "".
func placeIn(stack string) string {
	frame := packageFrame().FindStringSubmatch(stack)
	if frame == nil {
		return ""
	}
	return frame[1] + " line " + frame[2]
}

func placed(stack string, err error) error {
	if place := placeIn(stack); place != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}
