package patch

import (
	"slices"
	"strings"
	"sync"
)

// activity is what the proof's goroutines are doing, for a proof that hits a limit.
type activity struct {
	mutex  sync.Mutex
	places []*string
}

func (a *activity) begin(place string) (end func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.places = append(a.places, &place)
	return func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.places = slices.DeleteFunc(a.places, func(p *string) bool { return p == &place })
	}
}

// longest names the file and probe that has been running longest, which is the one to blame.
// Kimi's come last, because they also run the other two files.
func (a *activity) longest() string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if len(a.places) == 0 {
		return everyFile + ": parsing"
	}
	return *a.places[max(0, slices.IndexFunc(a.places, func(place *string) bool { return !strings.HasPrefix(*place, kimiFile) }))]
}
