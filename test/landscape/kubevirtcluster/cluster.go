// Package kubevirtcluster runs the cluster that VMs live in: a real API server, scheduler and controller manager,
// with simulated hosts, storage and KubeVirt.
package kubevirtcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"
	"time"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// Cluster is a running provider cluster.
type Cluster struct {
	*local.Cluster
	*simulated.Simulator

	runner   *local.Runner
	auditLog string
	// simulatorPort is where the stand-in takes requests from the API server.
	simulatorPort int
	limits        limits
}

// Options adjusts a provider cluster.
type Options struct {
	// APIServerFlags are added to those of the API server, and Address is where it listens in place of loopback.
	APIServerFlags map[string]string
	Address        netip.Addr
	// Hypervisor boots the VMs. Without one, guests are simulated.
	Hypervisor *guests.Hypervisor

	region string
	first  *simulated.Simulator
}

// StartAnother starts a further provider cluster for the same shoots, whose zones are <region>-a and <region>-b.
func (c *Cluster) StartAnother(ctx context.Context, region string) (*Cluster, error) {
	return Start(ctx, c.runner, Options{region: region, first: c.Simulator})
}

// Start starts a provider cluster, with two hosts in each of the zones north-a and north-b, and one without a zone.
func Start(ctx context.Context, runner *local.Runner, options Options) (*Cluster, error) {
	name := strings.TrimSuffix("provider-"+options.region, "-")
	c := &Cluster{runner: runner, auditLog: filepath.Join(runner.Dir, name+"-audit.jsonl")}
	c.limits.byNamespace = map[string]grants.Limits{}
	environment, err := newEnvironment(ctx, runner, name)
	if err != nil {
		return nil, err
	}
	if err := c.configureAudit(environment.ControlPlane.APIServer); err != nil {
		return nil, err
	}
	environment.ControlPlane.APIServer.Configure().Set("enable-garbage-collector", "true")
	for name, value := range options.APIServerFlags {
		environment.ControlPlane.APIServer.Configure().Set(name, value)
	}
	if options.Address.IsValid() {
		local.ListenOn(environment, options.Address)
	}
	hooks := &environment.WebhookInstallOptions
	hooks.ValidatingWebhooks, hooks.LocalServingHost = append(hooks.ValidatingWebhooks, simulated.Webhooks()), "127.0.0.1"
	c.simulatorPort = runner.FreePort()
	hooks.LocalServingPort = c.simulatorPort
	if c.Cluster, err = runner.StartCluster(name, environment, Scheme); err != nil {
		return nil, err
	}

	mgr, err := c.NewManager(manager.Options{
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: hooks.LocalServingHost, Port: hooks.LocalServingPort, CertDir: hooks.LocalServingCertDir,
		}),
	})
	if err != nil {
		return nil, err
	}
	if c.Simulator, err = simulated.AddToManager(mgr, options.first); err != nil {
		return nil, err
	}
	c.Hypervisor = options.Hypervisor
	runner.RunManager(mgr)

	if err := errors.Join(c.startKubernetes(), c.furnishDefaults(ctx, cmp.Or(options.region, "north"))); err != nil {
		return nil, err
	}
	if err := local.Await(ctx, time.Minute, func() error { return mgr.GetWebhookServer().StartedChecker()(nil) }); err != nil {
		return nil, err
	}
	return c, c.serveSubresources(ctx)
}

// Scheme knows the provider cluster's types.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	schemeBuilder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, kubevirtv1.AddToScheme,
		instancetypev1beta1.AddToScheme, snapshotv1.AddToScheme, cdiv1beta1.AddToScheme, multusv1.AddToScheme)
	utilruntime.Must(schemeBuilder.AddToScheme(scheme))
	return scheme
}()

func newEnvironment(ctx context.Context, runner *local.Runner, name string) (*envtest.Environment, error) {
	environment, err := runner.Environment(name, Scheme)
	if err == nil {
		environment.CRDs, err = loadCRDs(ctx, runner)
	}
	return environment, err
}

// StartAPIServer starts a provider cluster in which nothing acts, for benchmarks of programs that only read.
func StartAPIServer(ctx context.Context, runner *local.Runner) (*local.Cluster, error) {
	environment, err := newEnvironment(ctx, runner, "provider")
	if err != nil {
		return nil, err
	}
	return runner.StartCluster("provider", environment, Scheme)
}

func (c *Cluster) startKubernetes() error {
	return errors.Join(c.StartScheduler(), c.StartControllerManager([]string{
		"garbage-collector-controller", "namespace-controller", "resourcequota-controller",
		"persistentvolume-binder-controller", "persistentvolume-protection-controller",
		"persistentvolumeclaim-protection-controller",
		"endpoints-controller", "endpointslice-controller", "endpointslice-mirroring-controller",
	}))
}

// serveSubresources has the API server pass KubeVirt's subresources on to the stand-in.
func (c *Cluster) serveSubresources(ctx context.Context) error {
	return c.apply(ctx, fmt.Appendf(nil, `
apiVersion: v1
kind: Service
metadata: {namespace: default, name: virt-api}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.subresources.kubevirt.io}
spec:
  group: subresources.kubevirt.io
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 15
  insecureSkipTLSVerify: true
  service: {namespace: default, name: virt-api, port: %d}
`, c.simulatorPort))
}

// RunTests is the TestMain of a package that needs a provider cluster, and nothing else of the landscape.
func RunTests(run func() int, cluster **Cluster) {
	runner, err := local.NewRunner(context.Background())
	if err != nil {
		panic(err)
	}
	defer runner.Close()
	runner.CloseOnInterrupt()
	if *cluster, err = Start(context.Background(), runner, Options{}); err != nil {
		panic(err)
	}
	run()
}
