// Package machinedriver lets machine-controller-manager (MCM) run Machines as KubeVirt VMs.
package machinedriver

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	mcmstatus "github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/status"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Driver implements MCM's driver interface. Every method can be repeated after failing at any step.
type Driver struct {
	providers *providercluster.Clients
	nodes     drivermanager.Nodes
	// controllers is set while Supervise runs.
	controllers atomic.Pointer[drivermanager.Manager]
	// lastFullList is when the provider cluster was last asked for all parts of machines.
	lastFullList atomic.Pointer[time.Time]
}

var _ mcmdriver.Driver = (*Driver)(nil)

// New returns a Driver. It reads Nodes from shoot.
func New(providers *providercluster.Clients, shoot client.Reader) *Driver {
	return &Driver{providers: providers, nodes: drivermanager.Nodes{Shoot: shoot}}
}

// open returns a class's spec, and its owner's view of the provider cluster.
func (d *Driver) open(
	ctx context.Context, class *machinev1alpha1.MachineClass, secret *corev1.Secret,
) (*v1alpha1.MachineProviderSpec, *providercluster.Scope, error) {
	spec, err := desiredmachine.ClassSpec(class)
	if err != nil {
		return nil, nil, err
	}
	scope, err := d.providers.Scope(ctx, secret.Data, spec.Owner, spec.Location)
	if err != nil {
		return nil, nil, err
	}
	return spec, scope.ClaimingFor(spec.Networks, spec.ClaimNamespaces), nil
}

// connection returns that of the controllers, or nil.
func (d *Driver) connection() *drivermanager.Connection {
	if mgr := d.controllers.Load(); mgr != nil {
		return mgr.Connection()
	}
	return nil
}

// cacheOf returns the controllers' cache, or nil if they have none with the scope's shoot and credentials.
func (d *Driver) cacheOf(scope *providercluster.Scope) *providercluster.Cache {
	if connection := d.connection(); connection.Serves(scope) {
		return connection.Cache
	}
	return nil
}

// translate gives an error the MCM code of its class.
func translate(err error) error {
	if err == nil {
		return nil
	}
	return machineError(errorclass.Of(err).MachineCode(), err.Error())
}

// MCM parses the code back out of the error's text, and loses it over an unbalanced square bracket.
var roundBrackets = strings.NewReplacer("[", "(", "]", ")")

func machineError(code codes.Code, message string) error {
	return mcmstatus.Error(code, roundBrackets.Replace(message))
}
