package plan

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Shoot is one side of a change, as Gardener would store it.
type Shoot struct {
	// File is where it was read.
	File    string
	Stored  *gardencorev1beta1.Shoot
	Profile shootpkg.Profile
	// Resolved is fit for the builders if Errs is empty.
	Resolved *shootpkg.Shoot
	Errs     field.ErrorList
}

func (s *Shoot) offeredVersions() sets.Set[string] {
	offered := sets.New[string]()
	for _, version := range s.Profile.Spec.Kubernetes.Versions {
		offered.Insert("Kubernetes " + version.Version)
	}
	for _, image := range s.Profile.Spec.MachineImages {
		for _, version := range image.Versions {
			offered.Insert(image.Name + " " + version.Version)
		}
	}
	return offered
}

func (s *Shoot) offeredZones() sets.Set[string] {
	offered := sets.New[string]()
	for _, region := range s.Profile.Spec.Regions {
		for _, zone := range region.Zones {
			if region.Name == s.Stored.Spec.Region {
				offered.Insert(zone.Name)
			}
		}
	}
	return offered
}

func (s *Shoot) poolNames() (names []string) {
	if s != nil {
		for _, pool := range s.Stored.Spec.Provider.Workers {
			names = append(names, pool.Name)
		}
	}
	return names
}

// pool returns nil for a pool that the profile has no machine type for.
func (s *Shoot) pool(name string) *shootpkg.Pool {
	if index := slices.IndexFunc(s.Resolved.Pools, func(pool *shootpkg.Pool) bool { return pool.Name == name }); index >= 0 {
		return s.Resolved.Pools[index]
	}
	return nil
}

func (s *Shoot) nodes(pool string) Bounds {
	if s == nil || v1beta1helper.HibernationIsEnabled(s.Stored) {
		return Bounds{}
	}
	spec := shootpkg.FindWorker(s.Stored, pool)
	return Bounds{spec.Minimum, spec.Maximum}
}
