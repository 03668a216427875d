package discover

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/utils/validation/kubernetesversion"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
)

// draft is a profile in the making.
type draft struct {
	*Inventory
	// hosts are those that KubeVirt runs on, cordoned or not.
	hosts  []*capacity.Host
	spec   gardencorev1beta1.CloudProfileSpec
	config v1alpha1.CloudProfileConfig
	notes  []string
}

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// Profile returns a CloudProfile, and notes on what was guessed or left out.
func Profile(name string, clusters ...Cluster) (*gardencorev1beta1.CloudProfile, []string, error) {
	var d *draft
	var err error
	if len(clusters) == 1 {
		d, err = clusters[0].draft()
	} else {
		d, err = join(clusters)
	}
	if err != nil {
		return nil, d.notes, err
	}
	d.spec.Type, d.config.TypeMeta = naming.Type, v1alpha1.TypeMetaFor("CloudProfileConfig")
	// Without it, Gardener's scheduler takes only seeds that run on KubeVirt themselves.
	d.spec.SeedSelector = &gardencorev1beta1.SeedSelector{ProviderTypes: []string{"*"}}
	d.config.AllowShootNetworks = new(false)
	config, err := json.Marshal(d.config)
	d.spec.ProviderConfig = &runtime.RawExtension{Raw: config}
	return &gardencorev1beta1.CloudProfile{
		TypeMeta:   naming.TypeMeta(gardencorev1beta1.SchemeGroupVersion, "CloudProfile"),
		ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: d.spec,
	}, d.notes, err
}

// draft returns what one cluster offers, and beside an error its notes.
func (in *Inventory) draft() (*draft, error) {
	d := &draft{Inventory: in}
	for _, node := range in.Hosts {
		if node.Labels[kubevirtv1.NodeSchedulable] == "true" {
			// Kubernetes' own taints, such as that of a cordon, pass.
			node.Spec.Unschedulable, node.Spec.Taints = false,
				slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
					return strings.HasPrefix(taint.Key, "node.kubernetes.io/") || !capacity.Repels(&taint)
				})
			d.hosts = append(d.hosts, capacity.NewHost(&node))
		}
	}
	if len(d.hosts) == 0 {
		return d, fmt.Errorf("no host has the label %s=true; is KubeVirt installed and running?",
			kubevirtv1.NodeSchedulable)
	}
	d.addKubernetesVersion()
	d.addRegions()
	d.addVolumeTypes()
	d.addImages()
	d.addMachineTypes()
	d.addNetworks()
	d.addPodNetwork()
	if len(d.spec.MachineTypes) == 0 {
		return d, errors.New("no host has room for a node of 2 CPUs and 4Gi, or all are tainted")
	}
	return d, nil
}

// addKubernetesVersion offers the one version that is known to exist, if Gardener supports that.
func (d *draft) addKubernetesVersion() {
	offered := kubernetesversion.SupportedVersions[0] + ".0"
	if own, err := utilversion.ParseGeneric(d.KubernetesVersion); err == nil &&
		slices.Contains(kubernetesversion.SupportedVersions, fmt.Sprintf("%d.%d", own.Major(), own.Minor())) {
		offered = own.String()
	}
	d.spec.Kubernetes.Versions = []gardencorev1beta1.ExpirableVersion{{Version: offered}}
	d.note("shoots get Kubernetes %s; list the versions that you want in spec.kubernetes.versions", offered)
}

func (d *draft) addRegions() {
	zones := map[string]sets.Set[string]{}
	for _, host := range d.hosts {
		region := cmp.Or(host.Labels[corev1.LabelTopologyRegion], naming.Unlabelled)
		zones[region] = zones[region].Union(sets.New(cmp.Or(host.Labels[corev1.LabelTopologyZone], naming.Unlabelled)))
	}
	for _, name := range slices.Sorted(maps.Keys(zones)) {
		region := gardencorev1beta1.Region{Name: name}
		for _, zone := range sets.List(zones[name]) {
			region.Zones = append(region.Zones, gardencorev1beta1.AvailabilityZone{Name: zone})
		}
		d.spec.Regions = append(d.spec.Regions, region)
	}
}

// addNetworks offers the definitions that no shoot has made, and that can serve a VM.
func (d *draft) addNetworks() {
	counts := map[string]int{}
	definitions := slices.DeleteFunc(slices.Clone(d.Networks), func(definition multusv1.NetworkAttachmentDefinition) bool {
		return definition.Labels[naming.LabelCluster] != ""
	})
	for _, definition := range definitions {
		counts[definition.Name]++
	}
	for _, definition := range definitions {
		key := client.ObjectKeyFromObject(&definition)
		network := v1alpha1.ProfileNetwork{
			Name: key.Name, Definition: v1alpha1.DefinitionReference{Namespace: key.Namespace, Name: key.Name},
		}
		if counts[key.Name] > 1 || len(k8svalidation.IsDNS1123Label(key.Name)) > 0 {
			network.Name = naming.Name(key.Namespace, strings.ReplaceAll(key.Name, ".", "-"))
		}
		cniConfig, _ := cni.Parse(definition.Spec.Config)
		var verdicts []cni.Verdict
		// Which binding a config needs is known to its review alone.
		for _, network.Binding = range []v1alpha1.Binding{"", v1alpha1.BindingSRIOV} {
			refusals := slices.DeleteFunc(
				cniConfig.Review(cni.Use{Attachment: v1alpha1.Attachment{Binding: network.Binding}, Definition: key}),
				func(verdict cni.Verdict) bool { return verdict.IsWarning })
			if len(refusals) == 0 && (network.Binding == "" || definition.Annotations[cni.AnnotationResourceName] != "") {
				d.config.Networks, verdicts = append(d.config.Networks, network), nil
				break
			}
			verdicts = append(verdicts, refusals...)
		}
		if len(verdicts) > 0 {
			d.note("the network %s is left out, as %s", key, verdicts[0].Problem)
		}
	}
	if len(d.config.Networks) > 0 {
		d.note("every shoot may join the networks in providerConfig.networks, and expects DHCP there; " +
			"remove those that are not for them, and give the others their addressing")
	}
}
