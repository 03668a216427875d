package bench

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/component"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

var thousandShoots = flag.Bool("thousand-shoots", false, "have the extension reconcile 1,000 more shoots, which takes minutes")

// A shoot is an Infrastructure and a ControlPlane here: a Worker would need an API server for each.
func BenchmarkExtension(b *testing.B) {
	land, tenant := start(b)
	ctx, seed := b.Context(), land.Seed
	c := fixture.Case{Networks: `tenantNetworks: [{name: a, config: '{"type": "bridge"}'}]`}
	var shoots [1111]*gardencorev1beta1.Shoot
	add := func(i int) error {
		shoot, _ := c.Stored(b)
		shoot.Status.TechnicalID, shoot.Status.UID = fmt.Sprint("shoot--dev--s", i), types.UID(fmt.Sprint("uid-", i))
		shoots[i] = shoot
		return errors.Join(seed.AddShoot(ctx, shoot, c.Profile(b)),
			seed.SetCredentials(ctx, shoot.Status.TechnicalID, tenant.SecretData()))
	}
	timed(b, 0, 111, add)
	reconcile := func(i int) error {
		shoot, infrastructure := shoots[i], &extensionsv1alpha1.Infrastructure{}
		run := func(deployer component.Deployer, object extensionsv1alpha1.Object) error {
			if err := deployer.Deploy(ctx); err != nil {
				return err
			}
			return local.Await(ctx, 2*time.Minute, func() error {
				return errors.Join(seed.Get(ctx, client.ObjectKey{Namespace: shoot.Status.TechnicalID, Name: shoot.Name}, object),
					health.CheckExtensionObject(object))
			})
		}
		if err := run(seed.Infrastructure(shoot, true), infrastructure); err != nil {
			return err
		}
		return run(seed.ControlPlane(shoot, infrastructure.Status.ProviderStatus), &extensionsv1alpha1.ControlPlane{})
	}

	timed(b, 0, 1, reconcile) // starts the informers
	few, many := timed(b, 1, 11, reconcile), timed(b, 11, 111, reconcile)
	b.ReportMetric(few.Seconds(), "10-shoots-s")
	b.ReportMetric(many.Seconds(), "100-shoots-s")
	b.ReportMetric(many.Seconds()/few.Seconds(), "100/10")
	b.ReportMetric(residentMiB(b, seed.ExtensionMetrics), "MiB")

	before := len(requests(b, land, tenant))
	timed(b, 1, 11, reconcile)
	writes := slices.DeleteFunc(requests(b, land, tenant)[before:], func(r kubevirtcluster.Request) bool { return !r.IsWrite() })
	b.ReportMetric(float64(len(writes)), "writes-unchanged")

	if *thousandShoots {
		timed(b, 111, len(shoots), add)
		thousand := timed(b, 111, len(shoots), reconcile)
		b.ReportMetric(thousand.Seconds(), "1000-shoots-s")
		b.ReportMetric(thousand.Seconds()/many.Seconds(), "1000/100")
		b.ReportMetric(residentMiB(b, seed.ExtensionMetrics), "MiB-1000-shoots")
	}
}
