// Package controller holds the options that the extension's controllers have in common.
package controller

import (
	extensionsconfigv1alpha1 "github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Options configures one controller.
type Options struct {
	// Controller holds controller-runtime's options, such as the number of workers.
	Controller controller.Options
	// IgnoreOperationAnnotation reconciles on every change, not only when gardenlet asks.
	IgnoreOperationAnnotation bool
	// ExtensionClasses are the classes of extension resources to take care of.
	ExtensionClasses []extensionsv1alpha1.ExtensionClass
	// SelfHostedShootCluster says that the extension runs in the shoot that it manages.
	SelfHostedShootCluster bool
	// Providers is shared by all controllers, so that each credential has one client.
	Providers *providercluster.Clients
	// Images are the images to deploy.
	Images imagevectorutils.ImageVector
	// HealthCheck tunes the health checks.
	HealthCheck extensionsconfigv1alpha1.HealthCheckConfig
}
