package preflight

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// This file finds what a running shoot has or reaches, and its profile no longer allows.

const checkCutOff = "cut-off"

// checkEgress names what a shoot's nodes lose when they get their first egress policy.
func (s *checker) checkEgress(ctx context.Context) {
	blocked := s.Resolved.PodNetwork.BlockedCIDRs
	if len(blocked) == 0 || s.err != nil {
		return
	}
	var vms kubevirtv1.VirtualMachineList
	_, vmsErr := s.api.Browse(ctx, &vms, s.ofShoot())
	hasPolicy, err := s.api.Read(ctx,
		client.ObjectKey{Namespace: s.api.Namespace(), Name: desirednetwork.EgressPolicyName(s.Resolved.Owner)}, &networkingv1.NetworkPolicy{})
	if cmp.Or(vmsErr, err) != nil || hasPolicy || len(vms.Items) == 0 { // the check of the permissions has reported an error
		return
	}
	var behind string
	if closed := s.closedNamespaces(ctx); len(closed) > 0 {
		behind = ", nor the load balancers of the namespaces " + strings.Join(closed, ", ")
	}
	s.report(Warning, checkCutOff, field.NewPath("spec", "networking", "nodes"),
		"list the namespaces that they need, above all the one with their seed's nodes, in the CloudProfile's podNetwork.allowedNamespaces; "+
			"if these ranges hold more than pods, set podNetwork.cidr",
		"from the next reconcile, the nodes no longer reach others in %s%s", strings.Join(blocked, ", "), behind)
}

// closedNamespaces returns those with a load balancer that the nodes may not reach, as far as the credentials see them.
func (s *checker) closedNamespaces(ctx context.Context) []string {
	closed := sets.New[string]()
	_ = providercluster.Each(ctx, s.api, &corev1.ServiceList{}, client.ListOptions{}, func(service *corev1.Service) {
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && !s.isOwn(service) {
			closed.Insert(service.Namespace)
		}
	})
	_ = providercluster.Each(ctx, s.api, &corev1.NamespaceList{}, client.ListOptions{}, func(namespace *corev1.Namespace) {
		for _, open := range desirednetwork.OpenNamespaces(s.Resolved.PodNetwork) {
			if selector, err := metav1.LabelSelectorAsSelector(&open); err == nil && selector.Matches(labels.Set(namespace.Labels)) {
				closed.Delete(namespace.Name)
			}
		}
	})
	return sets.List(closed)
}

// ofShoot selects the shoot's objects or, in the check of a profile, those of all shoots in the namespace.
func (s *checker) ofShoot() client.ListOptions {
	options := providercluster.Owned(s.api.Namespace())
	if id := s.Resolved.Owner.TechnicalID; id != "" {
		client.MatchingLabels{naming.LabelCluster: id}.ApplyToList(&options)
	}
	return options
}

func (s *checker) checkLoadBalancers(ctx context.Context, path *field.Path) {
	var services corev1.ServiceList
	if s.err != nil {
		return
	}
	if found, _ := s.api.Browse(ctx, &services, s.ofShoot()); !found { // the check of the permissions has reported an error
		return
	}
	settings := ptr.Deref(s.Resolved.Profile.Config.LoadBalancers, v1alpha1.LoadBalancers{})
	for _, service := range services.Items {
		if service.Labels[naming.LabelServiceName] == "" { // a bastion's
			continue
		}
		name := fmt.Sprintf("the load balancer %s/%s of %s",
			service.Labels[naming.LabelServiceNamespace], service.Labels[naming.LabelServiceName], service.Labels[naming.LabelCluster])
		if kept := keptOnlyUnchanged(&service, settings); len(kept) > 0 {
			s.report(Warning, checkCutOff, path, "allow that in the CloudProfile's loadBalancers.allowedAnnotations and allowedAddresses",
				"%s keeps %s only until the shoot changes that, or makes the Service anew", name, strings.Join(kept, ", "))
		}
		if !(desiredloadbalancer.LoadBalancer{Service: &service}).LimitsSources() {
			continue
		}
		if settings.EnforcesSourceRanges == nil {
			enforces, err := s.api.EnforcesSourceRanges()
			settings.EnforcesSourceRanges, s.err = &enforces, cmp.Or(s.err, err)
		}
		if !*settings.EnforcesSourceRanges {
			s.report(Warning, checkCutOff, path, "remove them or, if something does enforce them, set the CloudProfile's loadBalancers.enforcesSourceRanges",
				"%s gets no traffic, as the provider cluster does not enforce its source ranges", name)
		}
	}
}

func keptOnlyUnchanged(service *corev1.Service, settings v1alpha1.LoadBalancers) (kept []string) {
	if address := service.Annotations[naming.AnnotationRequestedAddress]; address != "" && !desiredloadbalancer.AllowsAddress(settings, address) {
		kept = append(kept, "the address "+address)
	}
	for _, key := range desiredloadbalancer.ManagedAnnotations(service) {
		if _, isOperators := settings.Annotations[key]; !isOperators && !desiredloadbalancer.AllowsAnnotation(settings, key) {
			kept = append(kept, "the annotation "+key)
		}
	}
	return kept
}
