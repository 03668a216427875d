package probe

import (
	"slices"
	"time"
)

// StepName names a step on a VM's way to being a node.
type StepName string

// The steps. guest.sh names the last four too.
const (
	Networks   StepName = "networks"
	Import     StepName = "import"
	Clone      StepName = "clone"
	Scheduling StepName = "scheduling"
	Boot       StepName = "boot"
	UserData   StepName = "user data"
	Address    StepName = "address"
	DNS        StepName = "DNS"
	URL        StepName = "URL"
)

// Outcome is what has become of a step.
type Outcome string

// The outcomes.
const (
	Passed     Outcome = "passed"
	Failed     Outcome = "failed"
	Skipped    Outcome = "skipped"
	NotReached Outcome = "not reached"
)

// Step is one line of the report.
type Step struct {
	Name    StepName `json:"name"`
	Outcome Outcome  `json:"outcome"`
	Seconds float64  `json:"seconds"`
	// Message is what was seen or, for a failure, its cause and remedy.
	Message string `json:"message,omitempty"`
}

// Result is how far one pool's VM has got.
type Result struct {
	Pool  string `json:"pool"`
	Zone  string `json:"zone"`
	VM    string `json:"vm"`
	Steps []Step `json:"steps"`
}

func newSteps() (steps []Step) {
	for _, name := range []StepName{Networks, Import, Clone, Scheduling, Boot, UserData, Address, DNS, URL} {
		steps = append(steps, Step{Name: name, Outcome: NotReached})
	}
	return steps
}

// HasPassed reports whether the VM has got all the way.
func (r *Result) HasPassed() bool {
	return !slices.ContainsFunc(r.Steps, func(step Step) bool { return step.Outcome == Failed || step.Outcome == NotReached })
}

func (r *Result) set(name StepName, outcome Outcome, took time.Duration, message string) Step {
	step := Step{Name: name, Outcome: outcome, Seconds: max(took, 0).Round(100 * time.Millisecond).Seconds(), Message: message}
	r.Steps[slices.IndexFunc(r.Steps, func(candidate Step) bool { return candidate.Name == name })] = step
	return step
}
