//go:build !linux

package prover

func reserveHeap() {}
