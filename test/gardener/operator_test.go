package gardener

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/require"
	helmregistry "helm.sh/helm/v4/pkg/registry"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/neighbours"
)

func TestTheOperatorInstallsTheExtension(t *testing.T) {
	needsSimulatedGuests(t)
	isSlow(t)
	ctx := t.Context()
	operator, err := land.Gardener.StartOperator(ctx)
	require.NoError(t, err)
	_, err = operator.Runtime.Kubectl(ctx, publishedExtension(t), "apply", "-f", "-")
	require.NoError(t, err)
	garden := operator.Garden
	eventually(t, func(t require.TestingT) {
		require.NoError(t, garden.Get(context.Background(), client.ObjectKey{Name: naming.ExtensionName}, &gardencorev1beta1.ControllerRegistration{}))
	})

	s := fromExample(t, "", "demo")
	addProject(t, garden, s)
	good, bad := s.shoot, s.shoot.DeepCopy()
	good.Spec.Networking.Nodes = nil
	bad.Spec.Provider.Workers[0].ProviderConfig = fixture.Config(t, "WorkerConfig", "memory: {hugepages: {pageSize: 3Gi}}")
	eventually(t, func(t require.TestingT) {
		err := garden.Create(context.Background(), bad.DeepCopy(), client.DryRunAll)
		require.ErrorContains(t, err, "denied the request")
		require.ErrorContains(t, err, "spec.provider.workers[0].providerConfig.memory.hugepages.pageSize")
	})
	require.NoError(t, garden.Create(ctx, good, client.DryRunAll))
	require.Equal(t, new("10.20.0.0/24"), good.Spec.Networking.Nodes)
	requireNoDenials(t)
}

// publishedExtension pushes the charts to a registry on loopback, and returns example/extension.yaml with their names there.
func publishedExtension(t *testing.T) []byte {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	repository := server.Listener.Addr().String() + "/charts/"
	helm, err := helmregistry.NewClient(helmregistry.ClientOptPlainHTTP())
	require.NoError(t, err)
	for _, chart := range []string{charts.Extension, charts.AdmissionRuntime, charts.AdmissionVirtualGarden} {
		archive, err := charts.Pack(charts.FS, chart)
		require.NoError(t, err)
		_, err = helm.Push(archive, repository+chart+":unpublished", helmregistry.PushOptStrictMode(false))
		require.NoError(t, err)
	}
	extension, err := os.ReadFile(filepath.Join(land.Root, "example", "extension.yaml"))
	require.NoError(t, err)
	return bytes.ReplaceAll(extension, []byte("registry.example.com/charts/"), []byte(repository))
}

// addProject gives a garden all that the Shoot refers to.
func addProject(t *testing.T, garden *local.Cluster, s *testShoot) {
	ctx := t.Context()
	require.NoError(t, neighbours.Register(ctx, garden))
	require.NoError(t, neighbours.RegisterImages(ctx, garden, s.profile))
	tenant, err := land.Provider.AddTenant(ctx, "operator")
	require.NoError(t, err)
	binding, _ := landscape.Bindings(project, s.shoot.Name)
	eventually(t, func(t require.TestingT) { // gardener-controller-manager makes the namespace
		require.NoError(t, garden.CreateMissing(ctx, s.profile.DeepCopy(),
			&gardencorev1beta1.Project{ObjectMeta: metav1.ObjectMeta{Name: "dev"}, Spec: gardencorev1beta1.ProjectSpec{Namespace: new(project)}},
			&corev1.Secret{ObjectMeta: binding.ObjectMeta, Data: tenant.SecretData()}, binding.DeepCopy()))
	})
}
