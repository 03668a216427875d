package healthcheck

import (
	"context"
	"fmt"

	extensionsconfigv1alpha1 "github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	"github.com/gardener/gardener/extensions/pkg/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// nodeMapper knows all that is read in a shoot, and so saves each check a discovery of the shoot's whole API.
var nodeMapper = func() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Node"), meta.RESTScopeRoot)
	return mapper
}()

// unsharedCheck makes one of Gardener's checks anew for each run. Those keep their clients in fields, which Gardener
// overwrites for every shoot: with concurrent reconciles, one shoot's check would ask another's API server.
type unsharedCheck struct {
	newCheck     func() healthcheck.HealthCheck
	kind         string
	seed         client.Client
	shootOptions extensionsconfigv1alpha1.RESTOptions
}

func (unsharedCheck) SetLoggerSuffix(string, string) {}

func (c unsharedCheck) Check(ctx context.Context, key types.NamespacedName) (*healthcheck.SingleCheckResult, error) {
	check := c.newCheck()
	check.SetLoggerSuffix(naming.Type, c.kind)
	healthcheck.SourceClientInfo(c.seed, check)
	if needsShoot, ok := check.(healthcheck.TargetClient); ok {
		config, shoot, err := util.NewClientForShoot(ctx, c.seed, key.Namespace, client.Options{Mapper: nodeMapper}, c.shootOptions)
		if err != nil {
			return nil, fmt.Errorf("connecting to the shoot: %w", err)
		}
		defer disconnect(config)
		needsShoot.InjectTargetClient(shoot)
	}
	return check.Check(ctx, key)
}

// disconnect closes the connection that client-go would keep for the next check. One for each shoot would be half of the
// extension's memory.
func disconnect(config *rest.Config) {
	if transport, err := rest.TransportFor(config); err == nil {
		utilnet.CloseIdleConnectionsFor(transport)
	}
}
