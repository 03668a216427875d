// Package validation finds what is wrong with provider configs. Admission, the actuators and the command line all
// call it, so they agree. Every finding carries the path that the field has in the user's own manifest.
package validation

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Limits on input, far above what a VM can use well.
const (
	MaxNetworks    = shootnetworks.MaxNetworks
	MaxDataVolumes = 32
	// MaxListEntries holds for each of a network's ranges, routes, name servers and search domains.
	MaxListEntries    = 64
	MaxDevices        = 64
	MaxCNIConfigBytes = 32 << 10

	maxPools = 500
	// maxProfileEntries holds for a profile's machine types, and for its image versions and flavors.
	maxProfileEntries = 5000
)

// findings collects field errors.
type findings struct {
	list field.ErrorList
}

func (f *findings) add(errs ...*field.Error) {
	f.list = append(f.list, errs...)
}

// invalidIf reports the value when the condition holds.
func (f *findings) invalidIf(condition bool, path *field.Path, value any, detail string) {
	if condition {
		f.add(field.Invalid(path, value, detail))
	}
}

// forbiddenIf reports the field's presence when the condition holds.
func (f *findings) forbiddenIf(condition bool, path *field.Path, detail string) {
	if condition {
		f.add(field.Forbidden(path, detail))
	}
}

// requiredIf reports the field's absence when the condition holds.
func (f *findings) requiredIf(condition bool, path *field.Path, detail string) {
	if condition {
		f.add(field.Required(path, detail))
	}
}

// syntax reports what one of Kubernetes' name checks says of the value.
func (f *findings) syntax(path *field.Path, value string, check func(string) []string) {
	for _, problem := range check(value) {
		f.add(field.Invalid(path, value, problem))
	}
}

// tooMany reports a list that is over its limit, and tells the caller to look no further.
func (f *findings) tooMany(path *field.Path, count, limit int) bool {
	if count > limit {
		f.add(field.TooMany(path, count, limit))
	}
	return count > limit
}

// unique reports a value that was seen before.
func (f *findings) unique(seen sets.Set[string], path *field.Path, value string) {
	if seen.Has(value) {
		f.add(field.Duplicate(path, value))
	}
	seen.Insert(value)
}

// oneOf reports a value that is set and not allowed.
func oneOf[T ~string](f *findings, path *field.Path, value T, allowed ...T) {
	if value != "" && !slices.Contains(allowed, value) {
		f.add(field.NotSupported(path, value, allowed))
	}
}

// optionalSyntax is syntax for a value that may be empty.
func (f *findings) optionalSyntax(path *field.Path, value string, check func(string) []string) {
	if value != "" {
		f.syntax(path, value, check)
	}
}
