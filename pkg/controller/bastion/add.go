// Package bastion runs the VMs through which `gardenctl ssh` reaches a shoot's nodes.
package bastion

import (
	"context"

	"github.com/gardener/gardener/extensions/pkg/controller/bastion"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// AddToManager adds the Bastion controller.
func AddToManager(_ context.Context, mgr manager.Manager, options controller.Options) error {
	return bastion.Add(mgr, bastion.AddArgs{
		Actuator:          &actuator{actuation.NewAccess(mgr, options.Providers)},
		ControllerOptions: options.Controller,
		Predicates:        bastion.DefaultPredicates(options.IgnoreOperationAnnotation),
		Type:              naming.Type,
		ExtensionClasses:  options.ExtensionClasses,
	})
}
