package tenant

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Regions returns those that a provider cluster serves: the named ones, or else those that list its server. It returns none
// if none is named, and no profile ties its regions to clusters.
func (p Profiles) Regions(named []string, server string) ([]string, error) {
	offered, found, hasEntries := sets.New[string](), sets.New[string](), false
	for _, profile := range p {
		for _, region := range profile.Spec.Regions {
			offered.Insert(region.Name)
		}
		found.Insert(profile.RegionsAt(server)...)
		hasEntries = hasEntries || len(profile.Config.Regions) > 0
	}
	if len(named) > 0 {
		found = sets.New(named...)
	}
	choices := strings.Join(sets.List(offered), ", ")
	if unknown := sets.List(found.Difference(offered)); len(unknown) > 0 {
		return nil, fmt.Errorf("no profile has the region %q; pass --region with one of: %s", unknown[0], choices)
	}
	if len(found) == 0 && hasEntries {
		return nil, fmt.Errorf("the profile describes several provider clusters; pass --region with one of: %s", choices)
	}
	return sets.List(found), nil
}

// offers returns each profile as each of the tenant's regions has it. A profile with none of them is for other clusters.
func (t Tenant) offers() (offers []shootpkg.Profile) {
	for _, profile := range t.Profiles {
		if len(profile.Config.Regions) == 0 {
			offers = append(offers, profile)
			continue
		}
		for _, region := range profile.Spec.Regions {
			if slices.Contains(t.Regions, region.Name) {
				offers = append(offers, profile.In(region.Name))
			}
		}
	}
	return offers
}

// KnowsPodRange reports whether all of its profiles have podNetwork.cidr.
func (t Tenant) KnowsPodRange() bool {
	return !slices.ContainsFunc(t.offers(), func(profile shootpkg.Profile) bool {
		return profile.Config.PodNetwork == nil || profile.Config.PodNetwork.CIDR == ""
	})
}

// RegionsAmong returns the named regions, or else those that the team's policy is made for, or else those of its cluster.
func (t *Team) RegionsAmong(profiles Profiles, named []string, server string) ([]string, error) {
	if len(named) == 0 && t.policy != nil {
		named = strings.Fields(t.policy.Annotations[naming.AnnotationRegions])
	}
	return profiles.Regions(named, server)
}
