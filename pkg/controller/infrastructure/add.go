// Package infrastructure manages a shoot's networks, and at the end removes all that the shoot has in the provider cluster.
package infrastructure

import (
	"context"

	"github.com/gardener/gardener/extensions/pkg/controller/infrastructure"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// AddToManager adds the Infrastructure controller.
func AddToManager(ctx context.Context, mgr manager.Manager, options controller.Options) error {
	access := actuation.NewAccess(mgr, options.Providers)
	return infrastructure.Add(mgr, infrastructure.AddArgs{
		Actuator:                  &actuator{access},
		ConfigValidator:           configValidator{access},
		ControllerOptions:         options.Controller,
		Predicates:                infrastructure.DefaultPredicates(ctx, mgr, options.IgnoreOperationAnnotation),
		Type:                      naming.Type,
		IgnoreOperationAnnotation: options.IgnoreOperationAnnotation,
		ExtensionClasses:          options.ExtensionClasses,
	})
}
