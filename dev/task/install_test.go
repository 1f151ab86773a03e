package main

import (
	"errors"
	"testing"
)

func TestAMachineWithoutPythonIsToldSoBeforeAnythingIsInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := installHost(); !errors.Is(err, errNoPython) {
		t.Fatalf("got %v, want %v", err, errNoPython)
	}
}
