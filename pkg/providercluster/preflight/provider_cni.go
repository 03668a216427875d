package preflight

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

const checkProviderCNI = "provider-cni"

// checkOVNKubernetes looks at VMs that can migrate on its pod network. It then puts no address on any of their pods'
// interfaces, from which KubeVirt would take them.
func (s *checker) checkOVNKubernetes() {
	if pod := s.Resolved.PodNetwork; !pod.KeepsAddresses || pod.BindingPlugin != "" || s.err != nil {
		return
	}
	var isServed bool
	if isServed, s.err = s.api.ServesOVNKubernetes(); !isServed {
		return
	}
	path := shootnetworks.InfrastructurePath()
	s.report(Note, checkProviderCNI, path, "use an image that runs it, which Ubuntu's does not",
		"with podNetwork.keepsAddresses, a node's address under OVN-Kubernetes is known only through the QEMU guest agent")
	filtering := slices.Clone(s.ovnAddressing)
	for _, network := range s.Resolved.Infrastructure.Networks.TenantNetworks {
		if config, _ := cni.Parse(network.Config); config.FiltersSourceAddresses() && network.BindingPlugin == "" {
			filtering = append(filtering, network.Name)
		}
	}
	for _, network := range filtering {
		s.report(Warning, checkProviderCNI, path, "use a network without subnets, with static addresses",
			"with podNetwork.keepsAddresses, the nodes get no address on the OVN-Kubernetes network %s", network)
	}
}

// checkCilium reads its settings where Helm puts them. A team may not, and is told nothing.
func (s *checker) checkCilium(ctx context.Context) {
	settings := &corev1.ConfigMap{}
	if s.err != nil {
		return
	}
	if found, _ := s.api.Read(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "cilium-config"}, settings); !found {
		return
	}
	isOn := func(key string) bool { return settings.Data[key] == "true" }
	onPodNetwork := shootnetworks.NodeNetwork(s.Resolved.Networks) == nil
	for pool, path := range s.pools() {
		if onPodNetwork && cmp.Or(pool.Config.DNSPolicy, corev1.DNSClusterFirst) == corev1.DNSClusterFirst &&
			isOn("kube-proxy-replacement") && !isOn("bpf-lb-sock-hostns-only") {
			s.report(Warning, checkProviderCNI, path, "set Cilium's socketLB.hostNamespaceOnly, or give the pool dnsPolicy: Default",
				"the nodes of pool %s may not reach the cluster's DNS, as Cilium translates Services only at a pod's sockets", pool.Name)
		}
	}
	path := field.NewPath("spec", "cloudProfile")
	if balancers := ptr.Deref(s.Resolved.Profile.Config.LoadBalancers, v1alpha1.LoadBalancers{}); onPodNetwork &&
		isOn("enable-l2-announcements") && balancers.ExternalTrafficPolicy == "" {
		s.report(Warning, checkProviderCNI, path, "set the CloudProfile's loadBalancers.externalTrafficPolicy to Cluster",
			"Cilium's L2 announcements drop the traffic of load balancers with externalTrafficPolicy: Local")
	}
}
