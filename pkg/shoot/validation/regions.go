package validation

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

const maxRegions = 100

func regionPath(index int) *field.Path {
	return profileConfigPath.Child("regions").Index(index)
}

// regions validates what a CloudProfile or a NamespacedCloudProfile offers in its regions.
func (f *findings) regions(regions []v1alpha1.Region, whole shootpkg.Profile) {
	seen := sets.New[string]()
	for i, region := range regions {
		path := regionPath(i)
		f.unique(seen, path.Child("name"), region.Name)
		f.invalidIf(!slices.ContainsFunc(whole.Spec.Regions, func(offered gardencorev1beta1.Region) bool { return offered.Name == region.Name }),
			path.Child("name"), region.Name, "is not in spec.regions")
		f.imageSources(region.MachineImages, whole, path)
		f.profileNetworks(region.Networks, path)
		if len(region.VolumeTypes) > 0 {
			f.volumeTypes(region.VolumeTypes, whole.In(region.Name), path)
		}
	}
}

func clusterSettingsOf(region v1alpha1.Region) *v1alpha1.CloudProfileConfig {
	return &v1alpha1.CloudProfileConfig{PodNetwork: region.PodNetwork, LoadBalancers: region.LoadBalancers, EgressCIDRs: region.EgressCIDRs}
}

// regionsCluster validates what holds for a region's whole provider cluster.
func (f *findings) regionsCluster(region v1alpha1.Region, path *field.Path) {
	f.clusterSettings(clusterSettingsOf(region), path)
	f.optionalSyntax(path.Child("hostRegion"), region.HostRegion, k8svalidation.IsValidLabelValue)
	if f.tooMany(path.Child("servers"), len(region.Servers), MaxListEntries) {
		return
	}
	for i, server := range region.Servers {
		location, err := url.Parse(server)
		f.invalidIf(err != nil || location.Scheme != "https" || location.Hostname() == "" || location.User != nil,
			path.Child("servers").Index(i), field.OmitValueType{}, "must be an API server's URL as a kubeconfig has it, such as https://kubevirt.example.com:6443")
	}
}

// noRegionsCluster refuses that in a NamespacedCloudProfile.
func (f *findings) noRegionsCluster(region v1alpha1.Region, path *field.Path) {
	f.noClusterSettings(clusterSettingsOf(region), path)
	f.forbiddenIf(region.Servers != nil, path.Child("servers"), onlyInCloudProfile)
	f.forbiddenIf(region.HostRegion != "", path.Child("hostRegion"), onlyInCloudProfile)
	f.noClasses(region.VolumeTypes, path, onlyInCloudProfile)
}

// Server refuses credentials that lead elsewhere than to the provider cluster of a Shoot's region.
func Server(shoot *gardencorev1beta1.Shoot, profile shootpkg.Profile, server string) field.ErrorList {
	region, others := profile.Region(shoot.Spec.Region), profile.RegionsAt(server)
	if slices.Contains(others, shoot.Spec.Region) || len(region.Servers)+len(others) == 0 {
		return nil
	}
	problem := "its credentials lead to " + server
	if len(others) > 0 {
		problem += ", the provider cluster of region " + strings.Join(others, " and ")
	}
	if len(region.Servers) > 0 {
		problem += fmt.Sprintf(", and this region's is at %s", strings.Join(region.Servers, " or "))
	}
	return field.ErrorList{field.Invalid(field.NewPath("spec", "region"), shoot.Spec.Region,
		problem+"; use this region's credentials, or have the operator list that URL among its servers in the CloudProfile")}
}
