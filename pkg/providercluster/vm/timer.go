package vm

import (
	"cmp"
	"maps"
	"time"
)

// longestBreak is how long a stall may be out of sight and still be the same: a pod that keeps crashing runs in between.
const longestBreak = 30 * time.Second

// Timer tells the stalls of one object that have lasted from those that are passing. Its zero value is ready.
type Timer struct {
	spans map[StallKind]span
}

type span struct {
	first, last time.Time
}

// Observe notes the stalls that the object has now, and returns the first that has outlasted its patience, or nil.
func (t *Timer) Observe(stalls []Stall, now time.Time) *Stall {
	if t.spans == nil {
		t.spans = map[StallKind]span{}
	}
	maps.DeleteFunc(t.spans, func(_ StallKind, seen span) bool { return now.Sub(seen.last) > longestBreak })
	var lasting *Stall
	for i, stall := range stalls {
		seen := span{first: cmp.Or(t.spans[stall.Kind].first, now), last: now}
		t.spans[stall.Kind] = seen
		if lasting == nil && now.Sub(seen.first) >= stall.Patience {
			lasting = &stalls[i]
		}
	}
	return lasting
}

// IsClear reports whether the object has been without any stall for a while.
func (t *Timer) IsClear() bool {
	return len(t.spans) == 0
}
