package preflight

import (
	"context"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// CheckProfile asks whether all that a valid profile offers in a region is there, or with "" in all. Its findings have the
// profile's paths.
func CheckProfile(ctx context.Context, access Access, whole shootpkg.Profile, region string) ([]Finding, error) {
	shoot, profile := &gardencorev1beta1.Shoot{Spec: gardencorev1beta1.ShootSpec{Region: region}}, whole.In(region)
	resolved := shootpkg.New(shoot, profile, access.api.Namespace(), nil)
	resolved.Infrastructure, resolved.ControlPlane = &v1alpha1.InfrastructureConfig{}, &v1alpha1.ControlPlaneConfig{}
	s := newChecker(access, Subject{Shoot: shoot, Resolved: resolved})
	spec := field.NewPath("spec")
	var isInstalled bool
	s.at(spec, func() {
		s.checkExpiry(spec)
		if isInstalled = s.checkReferences(ctx); isInstalled {
			s.checkKubeVirtConfig(ctx)
		}
	})
	if !isInstalled {
		return s.findings, s.err
	}
	s.at(spec.Child("volumeTypes"), func() { s.checkVolumeTypes(ctx) })
	for i, volumeType := range profile.Spec.VolumeTypes {
		if !slices.ContainsFunc(profile.PersistentVolumeTypes(), func(checked gardencorev1beta1.VolumeType) bool {
			return checked.Class == volumeType.Class
		}) && ptr.Deref(volumeType.Usable, true) {
			s.checkStorageProfile(ctx, Warning, volumeType.Class, spec.Child("volumeTypes").Index(i))
		}
	}
	s.checkOfferedImages(ctx, spec.Child("machineImages"))
	for _, network := range profile.Config.Networks {
		s.Resolved.Networks = []v1alpha1.NetworkStatus{
			shootnetworks.Pick(v1alpha1.ProfileNetworkReference{Name: network.Name}, profile.Config.Networks, access.api.Namespace()),
		}
		s.at(networkPath(whole.Config, region, network.Name), func() {
			s.checkSharedNetworks(ctx)
			if s.installed != nil && network.BindingPlugin != "" {
				s.checkBindingPlugins(s.installed.network().Binding)
			}
		})
	}
	s.Resolved.Networks = nil
	s.checkOfferedMachines(ctx, spec)
	s.checkLimits(ctx, spec)
	s.checkLoadBalancers(ctx, spec.Child("providerConfig", "loadBalancers"))
	return s.findings, s.err
}

func networkPath(config *v1alpha1.CloudProfileConfig, region, name string) *field.Path {
	path := field.NewPath("spec", "providerConfig")
	isNamed := func(network v1alpha1.ProfileNetwork) bool { return network.Name == name }
	for i, entry := range config.Regions {
		if index := slices.IndexFunc(entry.Networks, isNamed); entry.Name == region && index >= 0 {
			return path.Child("regions").Index(i).Child("networks").Index(index)
		}
	}
	return path.Child("networks").Index(slices.IndexFunc(config.Networks, isNamed))
}

// at gives the findings of checks that are written for a Shoot a place in the profile.
func (s *checker) at(path *field.Path, check func()) {
	before := len(s.findings)
	check()
	for i := before; i < len(s.findings); i++ {
		s.findings[i].Field = path
	}
}

func (s *checker) checkOfferedImages(ctx context.Context, path *field.Path) {
	for i, image := range s.Resolved.Profile.Spec.MachineImages {
		for j, version := range image.Versions {
			for _, flavor := range s.Resolved.Profile.Flavors(image.Name, version.Version) {
				path := path.Index(i).Child("versions").Index(j)
				s.checkImage(ctx, &shootpkg.Pool{Image: flavor}, path)
				if s.installed != nil && flavor.UserDataFormat == v1alpha1.IgnitionQEMU && !s.installed.has(ignitionGate) {
					s.report(Error, "feature-gate", path, enableGate,
						"this is an IgnitionQEMU image, but the feature gate %s is off", ignitionGate)
				}
			}
		}
	}
}

// checkOfferedMachines tries each machine type as a pool without settings of its own, in each zone that offers it.
func (s *checker) checkOfferedMachines(ctx context.Context, spec *field.Path) {
	var nodes corev1.NodeList
	s.browse(ctx, "hosts", spec.Child("regions"),
		"the hosts: their zones, architectures and devices", &nodes, client.ListOptions{})
	hosts := capacity.NewHosts(nodes.Items)
	for i, machineType := range s.Resolved.Profile.Spec.MachineTypes {
		path := spec.Child("machineTypes").Index(i)
		pool := s.Resolved.Profile.BarePool(machineType.Name)
		if pool == nil || !ptr.Deref(machineType.Usable, true) {
			continue
		}
		s.checkInstancetype(ctx, pool, path)
		s.checkPreference(ctx, pool, path)
		if s.installed != nil {
			s.checkGates(*s.installed, pool, path)
			s.checkPermittedDevices(s.installed.Spec.Configuration.PermittedHostDevices, pool, path)
		}
		if len(hosts) > 0 {
			s.checkZonesOf(pool, hosts, path)
		}
	}
}

func (s *checker) checkZonesOf(pool *shootpkg.Pool, hosts []*capacity.Host, path *field.Path) {
	for _, region := range s.Resolved.Profile.Spec.Regions {
		if only := s.Shoot.Spec.Region; only != "" && region.Name != only {
			continue
		}
		s.Resolved.Region = region.Name
		for _, zone := range region.Zones {
			if slices.Contains(zone.UnavailableMachineTypes, pool.MachineType) {
				continue
			}
			if unmet := capacity.Obstacle(hosts, s.instanceSpec(pool, zone.Name)); unmet != "" {
				s.report(Warning, "hosts", path, "add such a host, or list the type among the zone's unavailableMachineTypes",
					"for machine type %s in zone %s of region %s, no host is left that %s",
					pool.MachineType, zone.Name, region.Name, unmet)
			}
		}
	}
}
