package kubevirtcluster

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// LocalStorageClass waits for its first consumer, and its volumes are directories that cannot move between hosts.
const LocalStorageClass = "nvme"

func (c *Cluster) furnishDefaults(ctx context.Context, region string) error {
	return errors.Join(
		c.AddZone(ctx, region, region+"-a"),
		c.AddZone(ctx, region, region+"-b"),
		c.CreateMissing(ctx, Host("unlabelled", naming.Unlabelled, naming.Unlabelled)),
		c.AddStorageClass(ctx, simulated.DefaultStorageClass, storagev1.VolumeBindingImmediate, corev1.ReadWriteMany),
		c.AddStorageClass(ctx, LocalStorageClass, storagev1.VolumeBindingWaitForFirstConsumer, corev1.ReadWriteOnce),
		c.AddSharedNetwork(ctx, "infra", "storage"),
		c.apply(ctx, installation),
	)
}

// installation is what a KubeVirt and CDI installation leaves behind, and the special hosts and images of the examples.
//
//go:embed installation.yaml
var installation []byte

func (c *Cluster) apply(ctx context.Context, manifests []byte) error {
	_, err := c.Kubectl(ctx, manifests, "create", "--validate=false", "-f", "-")
	return err
}

// Host returns a large amd64 host that can pin CPUs and has huge pages.
func Host(name, region, zone string) *corev1.Node {
	hostLabels := map[string]string{
		corev1.LabelHostname: name, corev1.LabelArchStable: "amd64",
		kubevirtv1.NodeSchedulable: "true", simulated.LabelCPUManager: "true",
		kubevirtv1.CPUModelLabel + "Skylake-Server": "true", kubevirtv1.CPUFeatureLabel + "pcid": "true",
	}
	for label, place := range map[string]string{corev1.LabelTopologyRegion: region, corev1.LabelTopologyZone: zone} {
		if place != naming.Unlabelled {
			hostLabels[label] = place
		}
	}
	capacity := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("512"), corev1.ResourceMemory: resource.MustParse("2Ti"),
		corev1.ResourcePods: resource.MustParse("500"),
		"hugepages-2Mi":     resource.MustParse("256Gi"), "hugepages-1Gi": resource.MustParse("256Gi"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: hostLabels},
		Spec:       corev1.NodeSpec{PodCIDRs: []string{"10.244.0.0/17"}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity, Conditions: simulated.ReadyCondition(corev1.ConditionTrue),
		},
	}
}

// AddZone adds the hosts <zone>-1 and <zone>-2.
func (c *Cluster) AddZone(ctx context.Context, region, zone string) error {
	prefix := strings.ToLower(zone)
	if !strings.HasPrefix(zone, region) {
		prefix = strings.ToLower(region + "-" + zone)
	}
	return c.CreateMissing(ctx, Host(prefix+"-1", region, zone), Host(prefix+"-2", region, zone))
}

// AddStorageClass adds a storage class, with the StorageProfile that CDI would give it.
func (c *Cluster) AddStorageClass(
	ctx context.Context, name string, binding storagev1.VolumeBindingMode, access corev1.PersistentVolumeAccessMode,
) error {
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Provisioner: simulated.Provisioner, VolumeBindingMode: &binding,
		AllowVolumeExpansion: new(true),
	}
	if name == simulated.DefaultStorageClass {
		class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	}
	if err := c.CreateMissing(ctx, class); err != nil {
		return err
	}
	profile := &cdiv1beta1.StorageProfile{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := c.Create(ctx, profile); err != nil {
		return client.IgnoreAlreadyExists(err)
	}
	mode := corev1.PersistentVolumeBlock
	if name == LocalStorageClass {
		mode = corev1.PersistentVolumeFilesystem
	}
	profile.Status.ClaimPropertySets = []cdiv1beta1.ClaimPropertySet{
		{AccessModes: []corev1.PersistentVolumeAccessMode{access}, VolumeMode: &mode},
	}
	return c.Status().Update(ctx, profile)
}

// AddSharedNetwork adds a bridge network that belongs to no shoot.
func (c *Cluster) AddSharedNetwork(ctx context.Context, namespace, name string) error {
	return c.CreateMissing(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&multusv1.NetworkAttachmentDefinition{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec:       multusv1.NetworkAttachmentDefinitionSpec{Config: `{"cniVersion": "1.0.0", "type": "bridge"}`},
		})
}

// Furnish adds the zones, storage classes and shared networks that a shoot expects, if they are missing, and offers its profile.
func (c *Cluster) Furnish(
	ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile, providerNamespace string,
) error {
	errs := []error{c.Offer(ctx, providerNamespace, profile)}
	for _, pool := range shoot.Spec.Provider.Workers {
		for _, zone := range pool.Zones {
			errs = append(errs, c.AddZone(ctx, shoot.Spec.Region, zone))
		}
	}
	classes := sets.New[string]()
	for _, volumeType := range profile.Spec.VolumeTypes {
		classes.Insert(volumeType.Class)
	}
	for _, machineType := range profile.Spec.MachineTypes {
		if machineType.Storage != nil {
			classes.Insert(machineType.Storage.Class)
		}
	}
	for class := range classes {
		errs = append(errs, c.AddStorageClass(ctx, class, storagev1.VolumeBindingImmediate, corev1.ReadWriteMany))
	}
	config := local.ProviderConfig[v1alpha1.InfrastructureConfig](shoot.Spec.Provider.InfrastructureConfig)
	for _, network := range config.Networks.SharedNetworks {
		errs = append(errs, c.AddSharedNetwork(ctx, cmp.Or(network.Namespace, providerNamespace), network.Name))
	}
	offers := local.ProviderConfig[v1alpha1.CloudProfileConfig](profile.Spec.ProviderConfig)
	for _, network := range offers.Networks {
		errs = append(errs,
			c.AddSharedNetwork(ctx, cmp.Or(network.Definition.Namespace, providerNamespace), network.Definition.Name))
		if network.ClaimNamespace != "" {
			errs = append(errs, c.GrantClaims(ctx, providerNamespace, network.ClaimNamespace))
		}
	}
	return errors.Join(errs...)
}
