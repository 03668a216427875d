package loadbalancer

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// The reasons of a Service's condition and events.
const (
	reasonReady       = "LoadBalancerReady"
	reasonPending     = "LoadBalancerPending"
	reasonNoEndpoints = "LoadBalancerWithoutNodes"
	reasonUnsupported = "LoadBalancerUnsupported"
	reasonFailed      = "LoadBalancerFailed"
)

// state is what a Service's status says of its load balancer. The zero state says nothing.
type state struct {
	addresses       corev1.LoadBalancerStatus
	reason, message string
	// hasRemarks marks a load balancer that works, but not quite as asked.
	hasRemarks bool
}

func pending() state {
	return state{reason: reasonPending, message: "Waiting for an address from the provider cluster. " +
		"If none comes, its operator must check that it has a load balancer implementation with a free address."}
}

// unchanged is the state of a load balancer that cannot be looked at, and goes on working as far as is known.
func unchanged(service *corev1.Service) state {
	return state{addresses: service.Status.LoadBalancer}
}

func stateOf(balancer desiredloadbalancer.LoadBalancer, existing *corev1.Service, backends []desirednetwork.Backend) state {
	addresses, remarks := balancer.Status(existing), balancer.Remarks(existing)
	switch {
	case len(addresses.Ingress) == 0:
		return pending()
	case len(backends) == 0 && servicehelpers.RequestsOnlyLocalTraffic(balancer.Service):
		return state{addresses: addresses, reason: reasonNoEndpoints, message: "No ready node has a ready pod of this Service."}
	case len(backends) == 0:
		return state{addresses: addresses, reason: reasonNoEndpoints, message: "No node is ready to take traffic."}
	case backends[0].Unready:
		remarks = append(remarks, "None of its nodes is known to be Ready, so traffic goes to their running VMs. "+
			"Check that the nodes reach the shoot's API server, and that their clocks are right.")
	}
	return state{
		addresses: addresses, reason: reasonReady, hasRemarks: len(remarks) > 0,
		message: strings.Join(append([]string{"The load balancer is ready."}, remarks...), " "),
	}
}

// orFailure reports an error in place of the state's reason. The addresses stay, as what was there goes on working.
func (s state) orFailure(err error) state {
	if err == nil || cloudmanager.IsStale(err) {
		return s
	}
	s.reason, s.message = reasonFailed, err.Error()
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && errorclass.Of(err) == errorclass.InvalidInput {
		s.message = "The provider cluster refuses this load balancer: " + refusal.Error()
	}
	return s
}

// report writes the state into the Service's status, where it outlasts events, and records an event if it is news.
func (r *reconciler) report(ctx context.Context, service *corev1.Service, now state) error {
	before := service.DeepCopy()
	condition := metav1.Condition{
		Type: naming.ConditionLoadBalancer, Status: metav1.ConditionFalse,
		Reason: now.reason, Message: bounded.Text(now.message, bounded.MaxMessageBytes),
	}
	if now.reason == reasonReady {
		condition.Status = metav1.ConditionTrue
	}
	isNews := false
	if service.Status.LoadBalancer = now.addresses; now.reason == "" {
		meta.RemoveStatusCondition(&service.Status.Conditions, condition.Type)
	} else {
		isNews = meta.SetStatusCondition(&service.Status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(before.Status, service.Status) {
		return nil
	}
	if err := r.GetClient().Status().Patch(ctx, service,
		client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil || !isNews {
		return client.IgnoreNotFound(err)
	}
	kind := corev1.EventTypeWarning
	if now.reason == reasonPending || now.reason == reasonReady && !now.hasRemarks {
		kind = corev1.EventTypeNormal
	}
	r.Recorder.Event(service, kind, condition.Reason, condition.Message)
	return nil
}
