package preflight

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

var (
	oldestKubeVirt = utilversion.MajorMinor(1, 6)
	// From this version on, a drain spares the pods that attach volumes.
	safeHotplugKubeVirt = utilversion.MustParseGeneric("1.6.1")
	// From this version on, those pods also start on a cordoned host.
	cordonProofKubeVirt = utilversion.MajorMinor(1, 8)
	// From this version on, growing a disk needs no gate.
	expandingKubeVirt = utilversion.MajorMinor(1, 9)
	// From this version on, architectures need no gate.
	multiArchKubeVirt = utilversion.MajorMinor(1, 8)
	// From this version on, beta gates are on unless disabled.
	betaOnKubeVirt = utilversion.MajorMinor(1, 9)
)

const (
	ignitionGate = "ExperimentalIgnitionSupport"
	enableGate   = "add it to developerConfiguration.featureGates in the KubeVirt resource"
)

// installation is KubeVirt's own resource, which is newer in places than the types that we build with.
type installation struct {
	kubevirtv1.KubeVirt
	version            *utilversion.Version
	disabledGates      []string
	reservationEnabled bool
}

func (s *checker) checkKubeVirtConfig(ctx context.Context) {
	const check = "kubevirt-config"
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kubevirtv1.GroupVersion.WithKind("KubeVirtList"))
	if !s.browse(ctx, check, providerPath, "KubeVirt's feature gates and permitted devices", list, client.ListOptions{}) {
		return
	}
	if len(list.Items) == 0 {
		s.report(Error, "installed", providerPath, "finish its installation",
			"KubeVirt's operator has no KubeVirt resource to act on")
		return
	}
	var installed installation
	content := list.Items[0].Object
	if s.err = runtime.DefaultUnstructuredConverter.FromUnstructured(content, &installed.KubeVirt); s.err != nil {
		return
	}
	installed.disabledGates, _, _ = unstructured.NestedStringSlice(content,
		"spec", "configuration", "developerConfiguration", "disabledFeatureGates")
	installed.reservationEnabled, _, _ = unstructured.NestedBool(content, "spec",
		"configuration", "persistentReservationConfiguration", "enabled")
	var err error
	if installed.version, err = utilversion.ParseGeneric(installed.Status.ObservedKubeVirtVersion); err != nil {
		installed.version = oldestKubeVirt
		s.report(Unchecked, check, providerPath, "make sure that it is at least v"+oldestKubeVirt.String(),
			"KubeVirt's version %q cannot be read", installed.Status.ObservedKubeVirtVersion)
	} else if installed.version.LessThan(oldestKubeVirt) {
		s.report(Warning, check, providerPath, "upgrade it",
			"KubeVirt is at v%s, and may refuse VMs that are written for v%s", installed.version, oldestKubeVirt)
	}

	s.installed = &installed
	network := installed.network()
	s.checkBindingPlugins(network.Binding, s.Resolved.PodNetwork.BindingPlugin)
	if shootnetworks.NodeNetwork(s.Resolved.Networks) == nil && s.Resolved.PodNetwork.BindingPlugin == "" &&
		!ptr.Deref(network.PermitBridgeInterfaceOnPodNetwork, true) {
		s.report(Error, check, shootnetworks.InfrastructurePath(),
			"set network.permitBridgeInterfaceOnPodNetwork in the KubeVirt resource, or mark a network as default",
			"KubeVirt does not permit bridged interfaces on the pod network")
	}
	if shootpkg.HasStorage(s.Resolved.ControlPlane) {
		s.checkHotplug(installed)
	}
	s.checkNetworkSettings(installed)
	for pool, path := range s.pools() {
		s.checkGates(installed, pool, path)
		s.checkRootDiskGrows(installed, pool, path)
		s.checkPermittedDevices(installed.Spec.Configuration.PermittedHostDevices, pool, path.Child("machine", "type"))
	}
}

// checkHotplug looks at what persistent volumes need of KubeVirt.
func (s *checker) checkHotplug(installed installation) {
	path := providerPath.Child("controlPlaneConfig")
	if !installed.has("HotplugVolumes") && !installed.hasBeta("DeclarativeHotplugVolumes") {
		s.report(Warning, "feature-gate", path, "enable the feature gate DeclarativeHotplugVolumes or HotplugVolumes",
			"persistent volumes cannot be attached to VMs")
		return
	}
	if installed.version == oldestKubeVirt { // it stands in for one that could not be read
		return
	}
	if installed.version.LessThan(expandingKubeVirt) && !installed.has("ExpandDisks") {
		s.report(Warning, "feature-gate", path, "enable the feature gate ExpandDisks",
			"a guest does not see that a persistent volume has grown")
	}
	if installed.version.LessThan(safeHotplugKubeVirt) {
		s.report(Warning, "kubevirt-config", path, "upgrade KubeVirt to v"+safeHotplugKubeVirt.String()+" or later",
			"a drain of a host can take a persistent volume from a running VM, as it may evict the pod that attaches it")
	} else if installed.version.LessThan(cordonProofKubeVirt) {
		s.report(Warning, "kubevirt-config", path, "upgrade KubeVirt to v"+cordonProofKubeVirt.String()+" or later",
			"while a host is drained, a node's persistent volumes are released only with its last one, as no new pod can attach the rest")
	}
}

// checkRootDiskGrows finds a root disk that stays as small as the image which it is cloned from.
func (s *checker) checkRootDiskGrows(installed installation, pool *shootpkg.Pool, path *field.Path) {
	if installed.version == oldestKubeVirt || installed.version.AtLeast(expandingKubeVirt) || installed.has("ExpandDisks") {
		return
	}
	root := pool.Disks[0]
	isClonedToMore := pool.Image.DataSource != nil || pool.Image.Size != nil && pool.Image.Size.Cmp(root.Size) < 0 &&
		!pool.Config.DisablePreAllocatedDataVolumes && !pool.RootDiskIsBound
	if claims, known := s.claimProperties[root.StorageClass]; known && isClonedToMore && ptr.Deref(claims.VolumeMode, "") != corev1.PersistentVolumeBlock {
		s.report(Warning, "feature-gate", path.Child("volume"), "enable the feature gate ExpandDisks, or use block storage",
			"the root disks of pool %s stay at the size of their image, as a clone on a file system does not grow", pool.Name)
	}
}

func (s *checker) checkNetworkSettings(installed installation) {
	networks, path := s.Resolved.AllNetworks(), shootnetworks.InfrastructurePath()
	if installed.hasBeta("ExternalNetResourceInjection") &&
		slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool {
			return network.Binding == v1alpha1.BindingSRIOV
		}) {
		s.report(Warning, "feature-gate", path,
			"make sure that a network resources injector runs, or add the gate to developerConfiguration.disabledFeatureGates",
			"with the feature gate ExternalNetResourceInjection, KubeVirt asks for no SR-IOV device, "+
				"so a VM may land on a host without one")
	}

	// KubeVirt itself does not migrate a VM that is bridged to the pod network.
	addressesStay := len(s.addressing) > 0 || shootnetworks.MigrationLosesAddresses(networks)
	if addressesStay && shootnetworks.NodeNetwork(networks) != nil &&
		slices.Contains(installed.Spec.WorkloadUpdateStrategy.WorkloadUpdateMethods, kubevirtv1.WorkloadUpdateMethodLiveMigrate) {
		s.report(Warning, "migration", path,
			"use Static addressing or an outside DHCP server, or remove LiveMigrate from that list",
			"with LiveMigrate in workloadUpdateMethods, an upgrade of KubeVirt migrates VMs whose addresses may not move, "+
				"and nodes that lose theirs are then replaced")
	}
}

func (i installation) network() kubevirtv1.NetworkConfiguration {
	return ptr.Deref(i.Spec.Configuration.NetworkConfiguration, kubevirtv1.NetworkConfiguration{})
}

func (i installation) has(gate string) bool {
	developer := i.Spec.Configuration.DeveloperConfiguration
	return developer != nil && slices.Contains(developer.FeatureGates, gate)
}

func (i installation) hasBeta(gate string) bool {
	return i.has(gate) || i.version.AtLeast(betaOnKubeVirt) && !slices.Contains(i.disabledGates, gate)
}

func (s *checker) checkGates(installed installation, pool *shootpkg.Pool, path *field.Path) {
	instance := s.instanceSpec(pool, pool.Zones[0])
	domain := instance.Domain
	reserves := slices.ContainsFunc(domain.Devices.Disks, func(disk kubevirtv1.Disk) bool {
		return disk.LUN != nil && disk.LUN.Reservation
	})
	for _, gate := range []struct {
		name, feature   string
		needed, enabled bool
	}{
		{"HostDevices", "host devices", len(domain.Devices.HostDevices) > 0, installed.has("HostDevices")},
		{
			ignitionGate, "an IgnitionQEMU image",
			pool.Image.UserDataFormat == v1alpha1.IgnitionQEMU, installed.has(ignitionGate),
		},
		{"CPUManager", "dedicated CPUs", domain.CPU.DedicatedCPUPlacement, installed.has("CPUManager")},
		{"WorkloadEncryptionSEV", "SEV", domain.LaunchSecurity != nil, installed.hasBeta("WorkloadEncryptionSEV")},
		{"PersistentReservation", "a LUN reservation", reserves, installed.has("PersistentReservation") ||
			installed.reservationEnabled},
		{"MultiArchitecture", "another architecture than KubeVirt's own",
			instance.Architecture != cmp.Or(installed.Status.DefaultArchitecture, instance.Architecture),
			installed.has("MultiArchitecture") || installed.version.AtLeast(multiArchKubeVirt)},
	} {
		if gate.needed && !gate.enabled {
			s.report(Error, "feature-gate", path, enableGate,
				"pool %s uses %s, but the feature gate %s is off", pool.Name, gate.feature, gate.name)
		}
	}
}

// checkPermittedDevices follows KubeVirt, which checks only if there is a list at all.
func (s *checker) checkPermittedDevices(permitted *kubevirtv1.PermittedHostDevices, pool *shootpkg.Pool, path *field.Path) {
	if permitted == nil {
		return
	}
	missing := sets.New(capacity.DeviceNames(s.instanceSpec(pool, pool.Zones[0]))...)
	for _, device := range permitted.PciHostDevices {
		missing.Delete(device.ResourceName)
	}
	for _, device := range permitted.MediatedDevices {
		missing.Delete(device.ResourceName)
	}
	for _, device := range permitted.USB {
		missing.Delete(device.ResourceName)
	}
	for _, name := range sets.List(missing) {
		s.report(Error, "permitted-devices", path, "add it to permittedHostDevices in the KubeVirt resource",
			"KubeVirt does not permit the device %s", name)
	}
}
