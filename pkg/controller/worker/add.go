// Package worker turns worker pools into MachineClasses and MachineDeployments, and keeps their images ready.
package worker

import (
	"context"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	"github.com/gardener/gardener/extensions/pkg/controller/worker/genericactuator"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// AddToManager adds the Worker controller.
func AddToManager(ctx context.Context, mgr manager.Manager, options controller.Options) error {
	access := actuation.NewAccess(mgr, options.Providers)
	return extensionsworker.Add(ctx, mgr, extensionsworker.AddArgs{
		// Without a garden cluster: gardenlet puts the machines' state into the Worker that it restores.
		Actuator: &actuator{
			Actuator:   genericactuator.NewActuator(mgr, nil, delegateFactory{access}, nil),
			seedClient: access.SeedClient, seedReader: access.SeedReader,
		},
		ControllerOptions:         options.Controller,
		Predicates:                extensionsworker.DefaultPredicates(ctx, mgr, options.IgnoreOperationAnnotation),
		Type:                      naming.Type,
		IgnoreOperationAnnotation: options.IgnoreOperationAnnotation,
		ExtensionClasses:          options.ExtensionClasses,
		SelfHostedShootCluster:    options.SelfHostedShootCluster,
	})
}
