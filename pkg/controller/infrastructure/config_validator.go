package infrastructure

import (
	"context"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// configValidator refuses a shoot that is certain to fail in its provider cluster, before anything is created there.
// Of a shoot that has come up, it refuses only a change of networks; EveryNodeReady reports the rest.
type configValidator struct {
	actuation.Access
}

// Validate reports only what it has seen. Whatever keeps it from looking, the actuator meets too, and gives a better code.
func (v configValidator) Validate(ctx context.Context, infra *extensionsv1alpha1.Infrastructure) field.ErrorList {
	cluster, err := extensionscontroller.GetCluster(ctx, v.SeedClient, infra.Namespace)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	if cluster.Shoot.DeletionTimestamp != nil || extensionscontroller.IsHibernationEnabled(cluster) {
		return nil // neither creates a VM
	}
	stored, scope, err := v.Resolve(ctx, infra.Spec.SecretRef, cluster, actuation.Statuses{})
	if err != nil {
		return nil
	}
	profile := stored.Profile
	config, errs := validation.Infrastructure(infra.Spec.ProviderConfig, cluster.Shoot, profile.Config, scope.Namespace())
	running := shootpkg.HasComeUp(cluster.Shoot)
	if running && !networksChange(infra, wantedNetworks(config, cluster.Shoot, nil, scope)) {
		return nil
	}
	if infra.Status.State == nil { // what else is missing in the wrong cluster would only mislead
		errs = append(errs, validation.Server(cluster.Shoot, profile, scope.Credentials.Server)...)
	}
	if len(errs) > 0 {
		return errs
	}
	// Faults in the pools are the Worker's to report.
	cluster.Shoot.Spec.Provider.InfrastructureConfig = infra.Spec.ProviderConfig
	resolved, _ := validation.Resolve(cluster.Shoot, profile, scope.Namespace())
	if resolved.Infrastructure == nil { // it has too many pools
		return nil
	}
	if running {
		resolved.Pools = nil
	} else if errs := validation.AtCreation.Check(cluster.Shoot, resolved, nil); len(errs) > 0 {
		return errs // admission knows neither the provider namespace nor the technical ID
	}
	errs, _ = preflight.Certain(ctx, scope.Client, preflight.Subject{Shoot: cluster.Shoot, Resolved: resolved})
	return errs
}
