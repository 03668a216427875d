package gardener

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const (
	project = "garden-dev"
	// patience bounds every wait. The longest is for an emulated guest to join, which can take 20 minutes on a busy machine.
	patience = 30 * time.Minute
)

func eventually(t *testing.T, check func(require.TestingT)) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { check(t) }, patience, 2*time.Second)
}

func readExample[T any](t testing.TB, file string) *T {
	manifest, err := os.ReadFile(filepath.Join(land.Root, "example", file))
	require.NoError(t, err)
	object := new(T)
	require.NoError(t, yaml.UnmarshalStrict(manifest, object))
	return object
}

// patch applies a merge patch, given as a YAML mapping without its outer braces.
func patch(t require.TestingT, cluster client.Writer, object client.Object, change string) {
	data, err := yaml.YAMLToJSON([]byte("{" + change + "}"))
	require.NoError(t, err)
	require.NoError(t, cluster.Patch(context.Background(), object, client.RawPatch(types.MergePatchType, data)))
}

// testShoot is a Shoot with a CloudProfile, credentials and a provider namespace of its own name.
type testShoot struct {
	shoot   *gardencorev1beta1.Shoot
	profile *gardencorev1beta1.CloudProfile
}

// fromExample reads the manifests in a folder of example/.
func fromExample(t testing.TB, folder, name string) *testShoot {
	s := &testShoot{
		shoot:   readExample[gardencorev1beta1.Shoot](t, filepath.Join(folder, "shoot.yaml")),
		profile: readExample[gardencorev1beta1.CloudProfile](t, filepath.Join(folder, "cloudprofile.yaml")),
	}
	s.profile.Name, s.shoot.Name, s.shoot.Spec.CloudProfile.Name, s.shoot.Spec.CredentialsBindingName = name, name, name, &name
	// Maintenance would reconcile the Infrastructure by itself.
	if s.shoot.Spec.Maintenance == nil {
		s.shoot.Spec.Maintenance = &gardencorev1beta1.Maintenance{}
	}
	inHours := func(hours time.Duration) string { return time.Now().Add(hours * time.Hour).UTC().Format("150405-0700") }
	s.shoot.Spec.Maintenance.TimeWindow = &gardencorev1beta1.MaintenanceTimeWindow{Begin: inHours(12), End: inHours(13)}
	return s
}

func (s *testShoot) create(t testing.TB) {
	ctx, name := t.Context(), s.shoot.Name
	tenant, err := land.Provider.AddTenant(ctx, name)
	require.NoError(t, err)
	require.NoError(t, land.Provider.Furnish(ctx, s.shoot, s.profile, name))
	require.NoError(t, land.AddProject(ctx, project))
	require.NoError(t, land.AddCredentials(ctx, project, name, tenant.SecretData()))
	require.NoError(t, land.Garden.Create(ctx, s.profile))
	// Gardener's admission reads the profile, the binding and the extensions from caches.
	require.NoError(t, local.Await(ctx, time.Minute, func() error { return land.Garden.Create(ctx, s.shoot) }))
	s.await(t)
}

// await waits until the Shoot is reconciled. Errors on the way are retried by gardenlet.
func (s *testShoot) await(t testing.TB) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, land.AwaitShoot(ctx, s.shoot, func(operation gardencorev1beta1.LastOperation) error {
		if operation.State == gardencorev1beta1.LastOperationStateError {
			t.Log(operation.Description)
		}
		return nil
	}), "last operation: %+v", s.shoot.Status.LastOperation)
}

// change patches the Shoot, and waits for the reconcile that follows.
func (s *testShoot) change(t *testing.T, mergePatch string) {
	t.Helper()
	patch(t, land.Garden, s.shoot, mergePatch)
	s.await(t)
}

func (s *testShoot) operate(t *testing.T, operation string) {
	t.Helper()
	s.change(t, fmt.Sprintf("metadata: {annotations: {%s: %s}}", v1beta1constants.GardenerOperation, operation))
}

func (s *testShoot) cluster(t *testing.T) *local.Cluster {
	cluster, err := land.ShootCluster(t.Context(), s.shoot)
	require.NoError(t, err)
	return cluster
}

func (s *testShoot) ownerLabels() client.MatchingLabels {
	return naming.OwnerLabels(naming.OwnerOf(s.shoot))
}

// instances returns the shoot's running VMs by their names.
func (s *testShoot) instances(t require.TestingT) map[string]kubevirtv1.VirtualMachineInstance {
	var list kubevirtv1.VirtualMachineInstanceList
	require.NoError(t, land.Provider.List(context.Background(), &list, s.ownerLabels()))
	instances := map[string]kubevirtv1.VirtualMachineInstance{}
	for _, instance := range list.Items {
		instances[instance.Name] = instance
	}
	return instances
}

// awaitNodes waits for that many Ready Nodes that take pods, each with its VM, and no other. It returns the VMs' UIDs.
func (s *testShoot) awaitNodes(t *testing.T, count int) (uids map[string]types.UID) {
	t.Helper()
	cluster := s.cluster(t)
	eventually(t, func(t require.TestingT) {
		var nodes corev1.NodeList
		require.NoError(t, cluster.List(context.Background(), &nodes))
		instances := s.instances(t)
		require.Equal(t, []int{count, count}, []int{len(nodes.Items), len(instances)}, "Nodes and VMs")
		uids = map[string]types.UID{}
		for _, node := range nodes.Items {
			require.Empty(t, node.Spec.Taints, node.Name)
			require.Equal(t, naming.ProviderID(node.Name), node.Spec.ProviderID)
			require.Contains(t, instances, node.Name)
			uids[node.Name] = instances[node.Name].UID
		}
	})
	return uids
}

func (s *testShoot) requestDeletion(t *testing.T) {
	patch(t, land.Garden, s.shoot, "metadata: {annotations: {"+v1beta1constants.ConfirmationDeletion+`: "true"}}`)
	require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
}

// awaitGone also waits for the shoot's namespace in the seed.
func (s *testShoot) awaitGone(t *testing.T) {
	t.Helper()
	eventually(t, func(t require.TestingT) {
		shoot := &gardencorev1beta1.Shoot{}
		err := land.Garden.Get(context.Background(), client.ObjectKeyFromObject(s.shoot), shoot)
		require.True(t, apierrors.IsNotFound(err), "%v %+v", err, shoot.Status.LastOperation)
		err = land.Gardener.Seed.Get(context.Background(), client.ObjectKey{Name: s.shoot.Status.TechnicalID}, &corev1.Namespace{})
		require.True(t, apierrors.IsNotFound(err), err)
	})
}

// delete requires that the shoot leaves nothing in any namespace of the provider cluster.
func (s *testShoot) delete(t *testing.T) {
	s.requestDeletion(t)
	s.awaitGone(t)
	left, err := land.Provider.Inventory(t.Context(), "", s.ownerLabels())
	require.NoError(t, err)
	require.Empty(t, left)
}

// requireNoDenials is for the pods that run our programs.
func requireNoDenials(t *testing.T) {
	for _, denial := range land.Gardener.Network.Denials() {
		for _, ours := range []string{"gardener-extension-", "machine-controller-manager-", "cloud-controller-manager-"} {
			assert.False(t, strings.HasPrefix(denial.From.Name, ours), "NetworkPolicies kept %s from %s", denial.From, denial.To)
		}
	}
}
