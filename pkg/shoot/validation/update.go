package validation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Update returns the resolved Shoot, and what an update newly gets wrong. A fault that the old Shoot has too does not block it,
// and nothing blocks a Shoot that is being deleted.
func Update(
	shoot, old *gardencorev1beta1.Shoot, profile shootpkg.Profile, providerNamespace string,
) (*shootpkg.Shoot, field.ErrorList) {
	resolved, errs := Shoot(shoot, profile, providerNamespace)
	if shoot.DeletionTimestamp != nil {
		return resolved, nil
	}
	f := &findings{}
	if len(errs) > 0 {
		before, oldErrs := Shoot(old, profile, providerNamespace)
		f.add(newFindings(errs, oldErrs, byPoolName(shoot), byPoolName(old))...)
		f.changedShootNetworks(resolved, before, profile)
	}
	f.dualStackUpdate(shoot, old, profile)
	oldZones := map[string][]string{}
	for _, pool := range old.Spec.Provider.Workers {
		oldZones[pool.Name] = pool.Zones
	}
	for i, pool := range shoot.Spec.Provider.Workers {
		// A zone's position is in the name of its MachineDeployment, so any other change would mislabel running nodes.
		before := oldZones[pool.Name]
		f.invalidIf(len(pool.Zones) < len(before) ||
			!slices.Equal(pool.Zones[:len(before)], before), shootpkg.WorkersPath().Index(i).Child("zones"), pool.Zones,
			fmt.Sprintf("zones can only be appended to %v; to leave a zone, add a new pool and remove this one", before))
	}
	return resolved, f.list
}

// NewFindings returns the findings that are not among the old ones, even if an entry has moved in its list.
func NewFindings(errs, oldErrs field.ErrorList) field.ErrorList {
	return newFindings(errs, oldErrs, strings.NewReplacer(), strings.NewReplacer())
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

func newFindings(errs, oldErrs field.ErrorList, names, oldNames *strings.Replacer) field.ErrorList {
	identity := func(err *field.Error, names *strings.Replacer) string {
		return listIndex.ReplaceAllString(names.Replace(err.Error()), "")
	}
	known := map[string]int{}
	for _, err := range oldErrs {
		known[identity(err, oldNames)]++
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		key := identity(err, names)
		known[key]--
		return known[key] >= 0
	})
}

// byPoolName puts each pool's name in place of its index, so that one pool's old fault does not excuse another's new one.
func byPoolName(shoot *gardencorev1beta1.Shoot) *strings.Replacer {
	var pairs []string
	for i, pool := range shoot.Spec.Provider.Workers {
		pairs = append(pairs, shootpkg.WorkersPath().Index(i).String(), "pool "+pool.Name)
	}
	return strings.NewReplacer(pairs...)
}
