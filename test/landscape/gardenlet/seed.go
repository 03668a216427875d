package gardenlet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	resourcemanagerv1alpha1 "github.com/gardener/gardener/pkg/apis/config/resourcemanager/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// Seed is a seed cluster.
type Seed struct {
	*local.Cluster
	// Object is what extensions see of it in a Cluster resource.
	Object *gardencorev1beta1.Seed
	// Extension is our extension's process, and ExtensionMetrics where it serves metrics.
	Extension        *local.Process
	ExtensionMetrics string
	// ResourceManager applies the seed's own ManagedResources.
	ResourceManager *local.Process

	runner  *local.Runner
	certDir string
}

// seedCRDs are patterns, by module.
var seedCRDs = map[string][]string{
	"github.com/gardener/machine-controller-manager": {"kubernetes/crds/*.yaml"},
	"github.com/gardener/etcd-druid/api":             {"core/v1alpha1/crds/*_etcds.yaml"},
	"github.com/gardener/gardener": {
		"example/operator/*_extensions.yaml",
		"example/seed-crds/10-crd-extensions.gardener.cloud_*", "example/seed-crds/*_managedresources.yaml",
		"example/seed-crds/*_verticalpodautoscalers.yaml",
		"example/seed-crds/*_servicemonitors.yaml", "example/seed-crds/*_prometheusrules.yaml",
	},
}

// StartSeed starts a seed with Gardener's CRDs, and its resource manager.
func StartSeed(ctx context.Context, runner *local.Runner, name string) (*Seed, error) {
	environment, err := runner.Environment(name, gardenerkubernetes.SeedScheme)
	if err != nil {
		return nil, err
	}
	for module, patterns := range seedCRDs {
		dir, err := runner.ModuleDir(ctx, module)
		if err != nil {
			return nil, err
		}
		for _, pattern := range patterns {
			files, err := fs.Glob(os.DirFS(dir), pattern)
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				environment.CRDDirectoryPaths = append(environment.CRDDirectoryPaths, filepath.Join(dir, file))
			}
		}
	}
	seed := &Seed{runner: runner, Object: &gardencorev1beta1.Seed{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       gardencorev1beta1.SeedSpec{Provider: gardencorev1beta1.SeedProvider{Type: naming.Type, Region: "north"}},
	}}
	if seed.Cluster, err = runner.StartCluster(name, environment, gardenerkubernetes.SeedScheme); err != nil {
		return nil, err
	}
	// The resource manager wants a certificate although it serves no webhook here.
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	if err != nil {
		return nil, err
	}
	path, certificateErr := runner.WriteFile(name+"-certs/tls.crt", certificate)
	_, keyErr := runner.WriteFile(name+"-certs/tls.key", key)
	seed.certDir = filepath.Dir(path)
	if err := errors.Join(certificateErr, keyErr); err != nil {
		return nil, err
	}
	seed.ResourceManager, err = seed.startResourceManager("", nil)
	return seed, err
}

// startResourceManager runs gardener-resource-manager for a shoot or, without one, for the seed itself.
func (s *Seed) startResourceManager(namespace string, plane *ControlPlane) (*local.Process, error) {
	listen := func() resourcemanagerv1alpha1.Server {
		return resourcemanagerv1alpha1.Server{BindAddress: "127.0.0.1", Port: int32(s.runner.FreePort())}
	}
	config := resourcemanagerv1alpha1.ResourceManagerConfiguration{
		TypeMeta: metav1.TypeMeta{
			APIVersion: resourcemanagerv1alpha1.SchemeGroupVersion.String(), Kind: "ResourceManagerConfiguration",
		},
		Server: resourcemanagerv1alpha1.ServerConfiguration{
			Webhooks: resourcemanagerv1alpha1.HTTPSServer{
				Server: listen(), TLS: resourcemanagerv1alpha1.TLSServer{ServerCertDir: s.certDir},
			},
			HealthProbes: new(listen()), Metrics: new(listen()),
		},
	}
	config.LeaderElection.LeaderElect = new(false)
	target := s.Cluster
	if plane == nil {
		config.Controllers.ResourceClass = new(v1beta1constants.SeedResourceManagerClass)
	} else {
		config.SourceClientConnection.Namespaces = []string{namespace}
		config.Controllers.TokenRequestor.Enabled, target = true, plane.Shoot
		if plane.kubelets != nil {
			plane.kubelets.configureResourceManager(&config)
		}
	}

	name := cmp.Or(namespace, s.Object.Name) + "-resource-manager"
	data, err := yaml.Marshal(config)
	if err != nil {
		return nil, err
	}
	path, err := s.runner.WriteFile(name+".yaml", data)
	if err != nil {
		return nil, err
	}
	return s.runner.Start(name, s.runner.Program("gardener-resource-manager"), []string{"--config=" + path},
		[]string{"KUBECONFIG=" + s.Kubeconfig, "TARGET_KUBECONFIG=" + target.Kubeconfig})
}
