package discover

import (
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
)

// addVolumeTypes names each after its class, the default class first.
func (d *draft) addVolumeTypes() {
	classes := slices.Clone(d.Classes)
	rank := func(class storagev1.StorageClass) int {
		return slices.Index([]string{
			class.Annotations["storageclass.kubevirt.io/is-default-virt-class"],
			class.Annotations["storageclass.kubernetes.io/is-default-class"], "true",
		}, "true")
	}
	slices.SortStableFunc(classes, func(a, b storagev1.StorageClass) int { return rank(a) - rank(b) })
	for _, class := range classes {
		index := slices.IndexFunc(d.StorageProfiles, func(profile cdiv1beta1.StorageProfile) bool {
			return profile.Name == class.Name
		})
		if index < 0 || len(d.StorageProfiles[index].Status.ClaimPropertySets) == 0 {
			d.note("the StorageClass %s is left out, as CDI's StorageProfile has no access mode for it", class.Name)
			continue
		}
		d.spec.VolumeTypes = append(d.spec.VolumeTypes, gardencorev1beta1.VolumeType{Name: class.Name, Class: class.Name})
		extension := v1alpha1.VolumeType{
			Name: class.Name, Scope: d.scopeOf(class, d.StorageProfiles[index].Status.ClaimPropertySets[0]),
		}
		if extension.Scope == v1alpha1.VolumeScopeHost { // such a volume would be lost to its pod when its node is replaced
			extension.PersistentVolumes = new(false)
		}
		d.config.VolumeTypes = append(d.config.VolumeTypes, extension)
	}
}

// scopeOf goes by an existing volume, else by the class's topologies, and else guesses from its modes.
func (d *draft) scopeOf(class storagev1.StorageClass, modes cdiv1beta1.ClaimPropertySet) v1alpha1.VolumeScope {
	isZone := func(key string) bool { return strings.HasSuffix(key, "/zone") }
	if affinity := d.VolumeAffinities[class.Name]; affinity != nil {
		selector := nodeaffinity.NewLazyErrorNodeSelector(affinity)
		reached := len(slices.DeleteFunc(slices.Clone(d.hosts), func(host *capacity.Host) bool {
			matches, _ := selector.Match(host.Node)
			return !matches
		}))
		for _, term := range affinity.NodeSelectorTerms {
			for _, expression := range term.MatchExpressions {
				if isZone(expression.Key) && len(term.MatchExpressions) == 1 {
					return v1alpha1.VolumeScopeZone
				}
			}
		}
		switch {
		case reached <= 1:
			return v1alpha1.VolumeScopeHost
		case reached < len(d.hosts):
			return v1alpha1.VolumeScopeZone
		}
		return v1alpha1.VolumeScopeCluster
	}
	for _, term := range class.AllowedTopologies {
		if slices.ContainsFunc(term.MatchLabelExpressions, func(e corev1.TopologySelectorLabelRequirement) bool {
			return isZone(e.Key)
		}) {
			return v1alpha1.VolumeScopeZone
		}
	}
	if ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer &&
		!slices.Contains(modes.AccessModes, corev1.ReadWriteMany) {
		d.note("the StorageClass %s has no volume that shows its scope, and is taken to be local to a host", class.Name)
		return v1alpha1.VolumeScopeHost
	}
	return v1alpha1.VolumeScopeCluster
}
