package validation

import (
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// ProfileWarnings returns what works in a valid profile only if its regions are used with care.
func ProfileWarnings(profile shootpkg.Profile) (warnings field.ErrorList) {
	clusters := clustersOf(profile)
	for i, cluster := range clusters {
		if warning := cluster.overlapWith(clusters[:i]); warning != nil {
			warnings = append(warnings, warning)
		}
		if missing := cluster.missingImage(); missing != "" {
			warnings = append(warnings, field.Forbidden(cluster.path, fmt.Sprintf(
				"image %s has no source in region %s, so a Shoot there cannot use it or be updated to it; add one", missing, cluster.region)))
		}
	}
	return warnings
}

// regionalCluster is the provider cluster of a region.
type regionalCluster struct {
	region  string
	path    *field.Path
	profile shootpkg.Profile
	servers sets.Set[string]
	// static holds the addresses that its networks hand out.
	static *netipx.IPSet
}

// clustersOf takes the regions without an entry for one cluster. It returns nothing for a profile without any entry.
func clustersOf(profile shootpkg.Profile) (clusters []regionalCluster) {
	add := func(region v1alpha1.Region, path *field.Path) {
		cluster := regionalCluster{region: region.Name, path: path, profile: profile.In(region.Name), servers: sets.New[string]()}
		for _, server := range region.Servers {
			cluster.servers.Insert(shootpkg.NormalServer(server))
		}
		var static netipx.IPSetBuilder
		for _, network := range cluster.profile.Config.Networks {
			for _, pool := range ipam.Pools([]v1alpha1.NetworkStatus{{Attachment: v1alpha1.Attachment{Addressing: network.Addressing}}}) {
				static.AddSet(pool.Addresses)
			}
		}
		cluster.static, _ = static.IPSet() // the pools hold only valid ranges
		clusters = append(clusters, cluster)
	}
	if plain := slices.IndexFunc(profile.Spec.Regions, func(region gardencorev1beta1.Region) bool {
		return profile.Region(region.Name).Name == ""
	}); plain >= 0 && len(profile.Config.Regions) > 0 {
		add(v1alpha1.Region{Name: profile.Spec.Regions[plain].Name}, profileConfigPath)
	}
	for i, region := range profile.Config.Regions {
		add(region, regionPath(i))
	}
	return clusters
}

func (c regionalCluster) overlapWith(others []regionalCluster) *field.Error {
	for _, other := range others {
		if c.servers.HasAny(other.servers.UnsortedList()...) {
			continue
		}
		var both netipx.IPSetBuilder
		both.AddSet(c.static)
		both.Intersect(other.static)
		if shared, _ := both.IPSet(); len(shared.Ranges()) > 0 {
			return field.Forbidden(c.path.Child("networks"), fmt.Sprintf("regions %s and %s both hand out %s, and claims do not cross clusters; "+
				"give each its own ranges, unless their networks are separate", other.region, c.region, shared.Ranges()[0]))
		}
	}
	return nil
}

// missingImage names the first version that has no source at all, or nothing.
func (c regionalCluster) missingImage() string {
	sourced := sets.New[string]()
	for _, image := range c.profile.Config.MachineImages {
		for _, version := range image.Versions {
			sourced.Insert(image.Name + " " + version.Version)
		}
	}
	for _, image := range c.profile.Spec.MachineImages {
		for _, version := range image.Versions {
			if name := image.Name + " " + version.Version; !sourced.Has(name) {
				return name
			}
		}
	}
	return ""
}
