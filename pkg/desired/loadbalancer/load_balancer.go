// Package loadbalancer builds the Service that stands in the provider cluster for a shoot's load balancer.
package loadbalancer

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	cloudprovider "k8s.io/cloud-provider"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// LoadBalancer is a shoot's Service of that type.
type LoadBalancer struct {
	Service *corev1.Service
	Config  cloudconfig.Config
}

// Name returns the name of the Service in the provider cluster.
func (l LoadBalancer) Name() string {
	return cloudprovider.DefaultLoadBalancerName(l.Service)
}

// Refusal says why the provider's Service cannot be made as the Service asks, and what to do. One that exists keeps its ports.
func (l LoadBalancer) Refusal() string {
	for _, port := range l.Service.Spec.Ports {
		if port.NodePort == 0 {
			return fmt.Sprintf("Port %d has no node port, and traffic reaches a shoot through no other. "+
				"Set spec.allocateLoadBalancerNodePorts to true, or give the port a nodePort.", port.Port)
		}
	}
	return ""
}

// Obstacle says why no traffic may reach the Service, and what to do. existing is the provider's Service, or nil.
func (l LoadBalancer) Obstacle(existing *corev1.Service) string {
	families := l.families()
	if existing != nil && len(existing.Spec.IPFamilies) > 0 && len(l.servedFamilies(existing)) == 0 {
		return fmt.Sprintf("Its load balancer in the provider cluster is for %s alone, which this Service does not take. "+
			"Delete this Service and create it again.", existing.Spec.IPFamilies[0])
	}
	ranges, err := l.sourceRanges()
	if err != nil {
		return fmt.Sprintf("Its source ranges cannot be read: %s.", err)
	}
	if !ptr.Deref(l.Config.LoadBalancers.EnforcesSourceRanges, true) && l.LimitsSources() {
		return "The provider cluster does not enforce source ranges, so all would get in. " +
			"Remove them, and limit the traffic inside the shoot."
	}
	for _, family := range families {
		// kube-proxy would take that for no limit at all.
		if !admits(ranges, family) {
			return fmt.Sprintf("None of its source ranges is for %s, so they admit nobody. Add one.", family)
		}
	}
	return ""
}

// LimitsSources reports whether the Service's source ranges keep anybody out.
func (l LoadBalancer) LimitsSources() bool {
	ranges, _ := l.sourceRanges() // an error is an Obstacle
	return len(ranges) > 0 && slices.ContainsFunc(l.families(), func(family corev1.IPFamily) bool {
		return !slices.Contains(ranges, map[corev1.IPFamily]string{corev1.IPv4Protocol: "0.0.0.0/0", corev1.IPv6Protocol: "::/0"}[family])
	})
}

// sourceRanges returns the ranges of the field or, without it, of Kubernetes' annotation.
func (l LoadBalancer) sourceRanges() ([]string, error) {
	if len(l.Service.Spec.LoadBalancerSourceRanges) == 0 &&
		strings.TrimSpace(l.Service.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]) == "" {
		return nil, nil
	}
	ranges, err := servicehelpers.GetLoadBalancerSourceRanges(l.Service)
	return slices.Sorted(maps.Keys(ranges)), err
}

// New returns the Service to create. It has no selector, as only the shoot knows which of its VMs can serve.
func (l LoadBalancer) New() *corev1.Service {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: l.Name(), Namespace: l.Config.Namespace},
	}
	l.Adjust(service)
	return service
}

// Adjust brings the provider's Service in line. It keeps what the provider cluster has allotted or added.
func (l LoadBalancer) Adjust(existing *corev1.Service) {
	wanted, spec := l.Service.Spec, &existing.Spec
	existing.Labels = naming.OwnerLabels(l.Config.Owner, existing.Labels, map[string]string{
		naming.LabelServiceName: l.Service.Name, naming.LabelServiceNamespace: l.Service.Namespace,
		naming.LabelCCMCluster: l.Config.Owner.ShootUID,
	})
	l.adjustAnnotations(existing)
	l.adjustRequestedAddress(existing)
	// These cannot change later. A Service loses them when somebody gives it another type.
	if spec.Type != corev1.ServiceTypeLoadBalancer {
		spec.Type, spec.ExternalName = corev1.ServiceTypeLoadBalancer, ""
		spec.LoadBalancerClass = optional.UnlessZero(l.Config.LoadBalancers.ClassName)
	}
	l.adjustFamilies(spec)
	spec.SessionAffinity, spec.SessionAffinityConfig = wanted.SessionAffinity, wanted.SessionAffinityConfig
	spec.LoadBalancerSourceRanges, _ = l.sourceRanges() // an error is an Obstacle
	if !servicehelpers.RequestsOnlyLocalTraffic(l.Service) || l.whyNotLocal(existing) != "" {
		spec.ExternalTrafficPolicy, spec.HealthCheckNodePort = corev1.ServiceExternalTrafficPolicyCluster, 0
	} else {
		spec.ExternalTrafficPolicy = corev1.ServiceExternalTrafficPolicyLocal
	}
	allotted := map[string]int32{}
	for _, port := range spec.Ports {
		allotted[port.Name] = port.NodePort
	}
	spec.Ports = nil
	for _, port := range wanted.Ports {
		spec.Ports = append(spec.Ports, corev1.ServicePort{
			Name: port.Name, Protocol: port.Protocol, AppProtocol: port.AppProtocol, Port: port.Port,
			TargetPort: intstr.FromInt32(port.NodePort), NodePort: allotted[port.Name],
		})
	}
}

// AsServed returns the provider's Service with the ports that it has, each leading to the node port that serves it now.
// kube-proxy matches endpoints by the port's name, so they must not get ahead of a change that may be refused.
func (l LoadBalancer) AsServed(existing *corev1.Service) *corev1.Service {
	served := existing.DeepCopy()
	served.Spec.Ports, served.Spec.IPFamilies = nil, l.servedFamilies(existing)
	for _, port := range existing.Spec.Ports {
		// A port that the shoot has renumbered is known by its name. One that it has dropped gets no endpoints, as its node port may
		// be another Service's by now.
		index := slices.IndexFunc(l.Service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port.Port && p.Protocol == port.Protocol })
		if index < 0 {
			index = slices.IndexFunc(l.Service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name && p.Protocol == port.Protocol })
		}
		if index >= 0 && l.Service.Spec.Ports[index].NodePort != 0 {
			port.TargetPort = intstr.FromInt32(l.Service.Spec.Ports[index].NodePort)
			served.Spec.Ports = append(served.Spec.Ports, port)
		}
	}
	return served
}

// whyNotLocal says why the provider's Service cannot have the policy Local, or nothing.
func (l LoadBalancer) whyNotLocal(existing *corev1.Service) string {
	switch {
	case l.Config.LoadBalancers.ExternalTrafficPolicy != "":
		return "the CloudProfile sets the provider cluster's externalTrafficPolicy"
	// MetalLB takes Services with equal selectors to have the same hosts, and announces their address from those of one.
	case slices.ContainsFunc(SharingKeys, func(key string) bool { return existing.Annotations[key] != "" }):
		return "it may share its address"
	// A VM there would answer a client through its own router, past the host that must translate the answer. A load balancer
	// that has the policy already is taken to be routed for it.
	case !l.Config.OnPodNetwork && existing.Spec.ExternalTrafficPolicy != corev1.ServiceExternalTrafficPolicyLocal:
		return "the nodes are not on the provider's pod network"
	}
	return ""
}

// Remarks returns what the Service asks for and does not get, although it works.
func (l LoadBalancer) Remarks(existing *corev1.Service) (remarks []string) {
	if len(l.Service.Spec.ExternalIPs) > 0 {
		remarks = append(remarks, "spec.externalIPs have no effect outside the shoot.")
	}
	if served := l.servedFamilies(existing); len(served) == 1 && len(l.Service.Spec.IPFamilies) > 1 {
		why := "the provider cluster has no other"
		if len(l.families()) == 1 {
			why = "its source ranges or its loadBalancerIP are of that family alone"
		}
		remarks = append(remarks, fmt.Sprintf("It serves only %s, as %s.", served[0], why))
	}
	if why := l.whyNotLocal(existing); why != "" && servicehelpers.RequestsOnlyLocalTraffic(l.Service) {
		remarks = append(remarks, "Pods see a host's address, not the client's, as "+why+".")
	}
	if l.Service.Spec.LoadBalancerIP != l.requestedAddress(existing) {
		remarks = append(remarks, "spec.loadBalancerIP has no effect, as the CloudProfile's allowedAddresses do not hold it.")
	}
	if withheld := l.withheldAnnotations(existing); len(withheld) > 0 {
		remarks = append(remarks,
			"The CloudProfile keeps these annotations from the provider cluster: "+strings.Join(withheld, ", ")+".")
	}
	return remarks
}

// Status returns the addresses of the provider's Service, without those of a family that the shoot does not serve.
func (l LoadBalancer) Status(existing *corev1.Service) corev1.LoadBalancerStatus {
	return corev1.LoadBalancerStatus{
		Ingress: slices.DeleteFunc(slices.Clone(existing.Status.LoadBalancer.Ingress),
			func(entry corev1.LoadBalancerIngress) bool {
				address, err := netip.ParseAddr(entry.IP)
				return err == nil && !slices.Contains(l.families(), vmstatus.FamilyOf(address))
			}),
	}
}
