package discover

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Cluster is a provider cluster, as a kubeconfig names it.
type Cluster struct {
	Context, Server string
	*Inventory
}

// label returns the context in a form that can be part of a name.
func (c Cluster) label() string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(c.Context), "-"), "-"), "cluster")
}

// join returns the union of what several clusters offer. What only some have is in their regions, or unavailable in the others' zones.
func join(clusters []Cluster) (*draft, error) {
	whole, parts, contexts := &draft{}, make([]*draft, len(clusters)), map[string]string{}
	for i, cluster := range clusters {
		if other, isTaken := contexts[shootpkg.NormalServer(cluster.Server)]; isTaken {
			return whole, fmt.Errorf("the contexts %s and %s both lead to %s; pass one of them", other, cluster.Context, cluster.Server)
		}
		contexts[shootpkg.NormalServer(cluster.Server)] = cluster.Context
		var err error
		parts[i], err = cluster.draft()
		for _, text := range parts[i].notes {
			whole.note("%s: %s", cluster.Context, text)
		}
		if err != nil {
			return whole, fmt.Errorf("context %s: %w", cluster.Context, err)
		}
		whole.addTypesOf(parts[i], cluster.label())
	}
	for i, part := range parts {
		for _, region := range part.spec.Regions {
			entry := v1alpha1.Region{
				Name: region.Name, Servers: []string{clusters[i].Server}, MachineImages: part.config.MachineImages,
				VolumeTypes: part.config.VolumeTypes, Networks: part.config.Networks, PodNetwork: part.config.PodNetwork,
			}
			if region.Name == naming.Unlabelled || slices.ContainsFunc(parts, func(other *draft) bool { return other != part && other.hasRegion(region.Name) }) {
				entry.Name, entry.HostRegion = naming.Name(clusters[i].label()), region.Name
				if len(part.spec.Regions) > 1 {
					entry.Name = naming.Name(clusters[i].label(), region.Name)
				}
			}
			if whole.hasRegion(entry.Name) {
				return whole, fmt.Errorf("two regions would be named %s; rename the context %s", entry.Name, clusters[i].Context)
			}
			whole.addRegion(entry, region.Zones, part)
		}
	}
	whole.spec.MachineImages = offeredImages(shootpkg.Profile{Config: &whole.config}.AllImageSources())
	whole.note("each region's servers hold the URL in your kubeconfig; add the one by which the seeds reach that cluster, if it is another")
	return whole, nil
}

func (d *draft) hasRegion(name string) bool {
	return slices.ContainsFunc(d.spec.Regions, func(region gardencorev1beta1.Region) bool { return region.Name == name })
}

func (d *draft) profile() shootpkg.Profile {
	return shootpkg.Profile{Spec: &d.spec, Config: &d.config}
}

// addTypesOf adds a cluster's Kubernetes version and types. A machine type that another cluster defines otherwise gets a suffix.
func (d *draft) addTypesOf(part *draft, suffix string) {
	if version := part.spec.Kubernetes.Versions[0]; !slices.ContainsFunc(d.spec.Kubernetes.Versions,
		func(known gardencorev1beta1.ExpirableVersion) bool { return known.Version == version.Version }) {
		d.spec.Kubernetes.Versions = append(d.spec.Kubernetes.Versions, version)
	}
	for _, volumeType := range part.spec.VolumeTypes {
		if _, isKnown := d.profile().StorageClass(volumeType.Name); !isKnown {
			d.spec.VolumeTypes = append(d.spec.VolumeTypes, volumeType)
		}
	}
	for i := range part.spec.MachineTypes {
		own, _ := part.profile().MachineType(part.spec.MachineTypes[i].Name)
		known, isKnown := d.profile().MachineType(own.Name)
		if isKnown && equality.Semantic.DeepEqual(known, own) {
			continue
		}
		if isKnown {
			name := naming.Name(own.Name, suffix)
			part.spec.MachineTypes[i].Name = name
			for _, region := range part.spec.Regions {
				for _, zone := range region.Zones {
					if index := slices.Index(zone.UnavailableMachineTypes, own.Name); index >= 0 {
						zone.UnavailableMachineTypes[index] = name
					}
				}
			}
		}
		d.spec.MachineTypes = append(d.spec.MachineTypes, part.spec.MachineTypes[i])
		if extension := own.Extension; extension.Name != "" {
			extension.Name = part.spec.MachineTypes[i].Name
			d.config.MachineTypes = append(d.config.MachineTypes, extension)
		}
	}
}

// addRegion makes the types that a region's cluster lacks unavailable in its zones.
func (d *draft) addRegion(entry v1alpha1.Region, zones []gardencorev1beta1.AvailabilityZone, part *draft) {
	for i := range zones {
		for _, machineType := range d.spec.MachineTypes {
			if _, isThere := part.profile().MachineType(machineType.Name); !isThere {
				zones[i].UnavailableMachineTypes = append(zones[i].UnavailableMachineTypes, machineType.Name)
			}
		}
		for _, volumeType := range d.spec.VolumeTypes {
			if _, isThere := part.profile().StorageClass(volumeType.Name); !isThere {
				zones[i].UnavailableVolumeTypes = append(zones[i].UnavailableVolumeTypes, volumeType.Name)
			}
		}
	}
	d.spec.Regions, d.config.Regions = append(d.spec.Regions, gardencorev1beta1.Region{Name: entry.Name, Zones: zones}), append(d.config.Regions, entry)
}
