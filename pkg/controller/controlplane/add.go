// Package controlplane deploys a shoot's cloud controller manager and CSI driver.
package controlplane

import (
	"context"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/controlplane"
	"github.com/gardener/gardener/extensions/pkg/controller/controlplane/genericactuator"
	"github.com/gardener/gardener/extensions/pkg/util"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// AddToManager adds the ControlPlane controller.
func AddToManager(ctx context.Context, mgr manager.Manager, options controller.Options) error {
	generic, err := genericactuator.NewActuator(mgr, naming.ExtensionName, nil, shootAccessSecrets,
		nil, // the configuration is part of the seed's objects, so that deletion needs no credentials
		objectChart{name: "seed", build: desiredcontrolplane.ControlPlane.SeedObjects},
		objectChart{name: "shoot", build: desiredcontrolplane.ControlPlane.ShootObjects},
		objectChart{name: "shoot-crds", build: desiredcontrolplane.ControlPlane.ShootCRDs},
		objectChart{name: "storage-classes", build: desiredcontrolplane.ControlPlane.StorageClasses},
		valuesProvider{actuation.NewAccess(mgr, options.Providers)},
		extensionscontroller.ChartRendererFactoryFunc(util.NewChartRendererForShoot), options.Images, "", nil, "")
	if err != nil {
		return err
	}
	return controlplane.Add(mgr, controlplane.AddArgs{
		Actuator:                  generic,
		ControllerOptions:         options.Controller,
		Predicates:                controlplane.DefaultPredicates(ctx, mgr, options.IgnoreOperationAnnotation),
		Type:                      naming.Type,
		IgnoreOperationAnnotation: options.IgnoreOperationAnnotation,
		ExtensionClasses:          options.ExtensionClasses,
	})
}

func shootAccessSecrets(namespace string) []*gardenerutils.AccessSecret {
	var secrets []*gardenerutils.AccessSecret
	for _, name := range desiredcontrolplane.ShootAccessNames() {
		secrets = append(secrets, gardenerutils.NewShootAccessSecret(name, namespace))
	}
	return secrets
}
