package validation

import (
	"fmt"
	"net"
	"regexp"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Pools resolves and validates worker pools, and adds them to the shoot.
func Pools(shoot *shootpkg.Shoot, specs []extensionsv1alpha1.WorkerPool, profile shootpkg.Profile) (errs field.ErrorList) {
	for i, spec := range specs {
		pool, poolErrs := Pool(shoot, spec, profile, shootpkg.WorkersPath().Index(i))
		if errs = append(errs, poolErrs...); pool != nil {
			shoot.Pools = append(shoot.Pools, pool)
		}
	}
	return errs
}

// Pool resolves and validates one worker pool. The pool is nil if the findings leave too little of it.
func Pool(
	shoot *shootpkg.Shoot, spec extensionsv1alpha1.WorkerPool, profile shootpkg.Profile, path *field.Path,
) (*shootpkg.Pool, field.ErrorList) {
	f := &findings{}
	if f.tooMany(path.Child("dataVolumes"), len(spec.DataVolumes), MaxDataVolumes) {
		return nil, f.list
	}
	f.poolSpec(spec, path)
	pool, errs := shootpkg.ResolvePool(spec, profile, path)
	configPath := path.Child("providerConfig")
	explainKubeVirtFields(errs, configPath)
	f.add(errs...)
	if pool == nil {
		return nil, f.list
	}

	f.cpu(pool, configPath.Child("cpu"))
	f.memory(pool, configPath.Child("memory"))
	f.devices(pool, shoot, configPath.Child("devices"))
	f.poolNetworks(pool, shoot, path)
	f.ioThreads(pool, configPath)
	f.dns(pool.Config, configPath)
	f.firmware(pool, configPath)
	oneOf(f, configPath.Child("hostMaintenance"), pool.Config.HostMaintenance, v1alpha1.Auto, v1alpha1.Replace, v1alpha1.Migrate)
	f.placement(pool, configPath.Child("placement"))
	f.nodeTemplate(pool.Config.NodeTemplate, configPath.Child("nodeTemplate"))
	f.architecture(pool, path)
	f.guestReadsItsConfig(pool, shoot, path)
	if size, root := pool.Image.Size, pool.Disks[0].Size; size != nil && !root.IsZero() {
		f.invalidIf(root.Cmp(*size) < 0, path.Child("volume", "size"), root.String(),
			fmt.Sprintf("must be at least the image's %s", size))
	}
	return pool, f.list
}

// A data volume's name also names a volume of the launcher pod, and a device among the VM's disks and interfaces.
var (
	reservedVolumeNames = sets.New(naming.RootDisk, naming.BootDataDisk, naming.NodeInterface,
		"container-disks", "ephemeral-disks", "hook-sidecar-sockets",
		"hotplug-disks", "hugepages", "hugetblfs-dir", "libvirt-runtime",
		"private", "private-libvirt", "private-libvirt-qemu", "public", "sockets", "virt-bin-share-dir", "vm-state")
	interfaceName = regexp.MustCompile(`^net[1-9]\d?$`)
)

func (f *findings) poolSpec(spec extensionsv1alpha1.WorkerPool, path *field.Path) {
	f.forbiddenIf(v1beta1helper.IsUpdateStrategyInPlace(spec.UpdateStrategy), path.Child("updateStrategy"),
		"in-place updates are not supported; use AutoRollingUpdate")

	f.countOrPercent(spec.MaxSurge, path.Child("maxSurge"))
	f.countOrPercent(spec.MaxUnavailable, path.Child("maxUnavailable"))

	f.requiredIf(len(spec.Zones) == 0, path.Child("zones"),
		fmt.Sprintf("name at least one; the zone %q stands for hosts without a zone label", naming.Unlabelled))
	zones := sets.New[string]()
	for i, zone := range spec.Zones {
		f.syntax(path.Child("zones").Index(i), zone, k8svalidation.IsValidLabelValue)
		f.unique(zones, path.Child("zones").Index(i), zone)
	}

	names := sets.New[string]()
	for i, volume := range spec.DataVolumes {
		at := path.Child("dataVolumes").Index(i).Child("name")
		f.syntax(at, volume.Name, k8svalidation.IsDNS1123Label)
		f.unique(names, at, volume.Name)
		f.invalidIf(reservedVolumeNames.Has(volume.Name) || interfaceName.MatchString(volume.Name), at, volume.Name,
			"a VM or its pod has a disk, volume or interface of this name already; choose another")
	}
}

// migration knows only tenant networks. Another that hands out addresses makes the pool fall back to Replace.
func (f *findings) migration(pool *shootpkg.Pool, shoot *shootpkg.Shoot, path *field.Path) {
	if pool.Config.HostMaintenance != v1alpha1.Migrate {
		return
	}
	f.forbiddenIf(shootnetworks.LosesPodAddress(shoot.Networks, shoot.PodNetwork), path,
		"on the provider's pod network, a migrated VM would lose its address, "+
			"unless the CloudProfile says podNetwork.keepsAddresses; "+
			"use Auto, or mark a network as default")
	for _, network := range shoot.Networks {
		f.forbiddenIf(shootnetworks.IsTenantNetwork(network) && !network.AddressesMove, path, fmt.Sprintf(
			"the CNI of network %s hands out addresses, which a migrated VM would lose; use Auto, or Static addressing",
			network.Name))
	}
}

// guestReadsItsConfig refuses settings that would never arrive in the guest.
func (f *findings) guestReadsItsConfig(pool *shootpkg.Pool, shoot *shootpkg.Shoot, path *field.Path) {
	for _, network := range shoot.NetworksOf(pool) {
		addressing := shootnetworks.GuestAddressing(network)
		static := addressing.Type == v1alpha1.AddressingStatic
		needsNetworkData := static || addressing.MTU != 0 ||
			len(addressing.Routes)+len(addressing.Nameservers)+len(addressing.SearchDomains) > 0
		f.invalidIf(needsNetworkData && pool.Image.UserDataFormat == v1alpha1.Ignition,
			path.Child("machine", "image"), pool.Image.Name, fmt.Sprintf(
				"uses Ignition, which reads no network data, so the addressing (Static, routes, name servers, "+
					"mtu) of network %s would not arrive; "+
					"use plain DHCP, or an image with another userDataFormat", network.Name))
		f.forbiddenIf(static && network.Default &&
			!equality.Semantic.DeepEqual(ptr.Deref(pool.Config.DNSConfig, corev1.PodDNSConfig{}), corev1.PodDNSConfig{}),
			path.Child("providerConfig", "dnsConfig"),
			"the node network is Static; use its addressing.nameservers and searchDomains")
	}
}

func (f *findings) countOrPercent(value intstr.IntOrString, path *field.Path) {
	scaled, err := intstr.GetScaledValueFromIntOrPercent(&value, 100, true)
	f.invalidIf(err != nil || scaled < 0, path, value.String(), "must be a number or a percentage, and not negative")
}

// dns follows KubeVirt, which is stricter than Kubernetes is with pods.
func (f *findings) dns(config *v1alpha1.WorkerConfig, path *field.Path) {
	const maxNameservers, maxSearches, maxSearchLength = 3, 6, 256
	oneOf(f, path.Child("dnsPolicy"), config.DNSPolicy, corev1.DNSClusterFirst,
		corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)

	dns, path := ptr.Deref(config.DNSConfig, corev1.PodDNSConfig{}), path.Child("dnsConfig")
	f.requiredIf(config.DNSPolicy == corev1.DNSNone && len(dns.Nameservers) == 0,
		path.Child("nameservers"), "dnsPolicy None needs at least one")
	if !f.tooMany(path.Child("nameservers"), len(dns.Nameservers), maxNameservers) {
		for i, server := range dns.Nameservers {
			f.invalidIf(net.ParseIP(server) == nil, path.Child("nameservers").Index(i), server, "must be an IP address")
		}
	}
	if !f.tooMany(path.Child("searches"), len(dns.Searches), maxSearches) {
		f.invalidIf(len(strings.Join(dns.Searches, " ")) > maxSearchLength, path.Child("searches"), field.OmitValueType{},
			fmt.Sprintf("must not be longer than %d characters together", maxSearchLength))
		for i, domain := range dns.Searches {
			f.syntax(path.Child("searches").Index(i), domain, k8svalidation.IsDNS1123Subdomain)
		}
	}
	for i, option := range dns.Options {
		f.requiredIf(option.Name == "", path.Child("options").Index(i).Child("name"), "")
	}
}
