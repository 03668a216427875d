package shoot

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// Region returns a region's entry in the provider config. It has no Name if there is none.
func (p Profile) Region(name string) v1alpha1.Region {
	for _, region := range ptr.Deref(p.Config, v1alpha1.CloudProfileConfig{}).Regions {
		if region.Name == name {
			return region
		}
	}
	return v1alpha1.Region{}
}

// In returns the profile as a region's provider cluster has it. The types that none of its zones offers are not usable there.
func (p Profile) In(name string) Profile {
	region := p.Region(name)
	if region.Name == "" {
		return p
	}
	config, spec := *p.Config, *p.Spec
	p.Config, p.Spec = &config, &spec
	config.MachineImages = mergeImages(config.MachineImages, region.MachineImages)
	config.VolumeTypes, config.Networks = mergeVolumeTypes(config.VolumeTypes, region.VolumeTypes), mergeNetworks(config.Networks, region.Networks)
	config.PodNetwork, config.LoadBalancers = cmp.Or(region.PodNetwork, config.PodNetwork), cmp.Or(region.LoadBalancers, config.LoadBalancers)
	if region.EgressCIDRs != nil {
		config.EgressCIDRs = region.EgressCIDRs
	}

	noMachines, noVolumes := p.unavailableIn(name)
	spec.MachineTypes, spec.VolumeTypes = slices.Clone(spec.MachineTypes), slices.Clone(spec.VolumeTypes)
	for i, machineType := range spec.MachineTypes {
		if noMachines.Has(machineType.Name) {
			spec.MachineTypes[i].Usable = new(false)
		}
	}
	for i, volumeType := range spec.VolumeTypes {
		spec.VolumeTypes[i].Class = cmp.Or(VolumeExtension(&config, volumeType.Name).Class, volumeType.Class)
		if noVolumes.Has(volumeType.Name) {
			spec.VolumeTypes[i].Usable = new(false)
		}
	}
	return p
}

// unavailableIn returns the types that are unavailable in all zones of a region.
func (p Profile) unavailableIn(name string) (machineTypes, volumeTypes sets.Set[string]) {
	for _, region := range p.Spec.Regions {
		for i, zone := range region.Zones {
			switch machines, volumes := zone.UnavailableMachineTypes, zone.UnavailableVolumeTypes; {
			case region.Name != name:
			case i == 0:
				machineTypes, volumeTypes = sets.New(machines...), sets.New(volumes...)
			default:
				machineTypes, volumeTypes = machineTypes.Intersection(sets.New(machines...)), volumeTypes.Intersection(sets.New(volumes...))
			}
		}
	}
	return machineTypes, volumeTypes
}

// RegionsAt returns the regions that list an API server among theirs.
func (p Profile) RegionsAt(server string) (names []string) {
	for _, region := range p.Config.Regions {
		if slices.ContainsFunc(region.Servers, func(listed string) bool { return NormalServer(listed) == NormalServer(server) }) {
			names = append(names, region.Name)
		}
	}
	return names
}

// NormalServer gives the spellings of one URL one form.
func NormalServer(server string) string {
	location, err := url.Parse(server)
	if err != nil {
		return server
	}
	return net.JoinHostPort(strings.ToLower(location.Hostname()), cmp.Or(location.Port(), "443")) + strings.TrimRight(location.Path, "/")
}

// HostRegion returns the value of the hosts' region label in the shoot's provider cluster.
func (s *Shoot) HostRegion() string {
	return cmp.Or(s.Profile.Region(s.Region).HostRegion, s.Region)
}
