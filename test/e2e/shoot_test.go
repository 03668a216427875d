package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// testShoot is a Shoot with its own CloudProfile and credentials, all of one name.
type testShoot struct {
	*testing.T
	name    string
	tenant  kubevirtcluster.Tenant
	shoot   *gardencorev1beta1.Shoot
	applied fixture.Case
	// isSetUpByHand leaves the tenant's policy to the test.
	isSetUpByHand bool
}

// newShoot prepares a shoot with a provider namespace of its own. apply creates it.
func newShoot(t *testing.T, name string) *testShoot {
	t.Parallel()
	tenant, err := land.Provider.AddTenant(t.Context(), name)
	require.NoError(t, err)
	return newShootIn(t, name, tenant)
}

func newShootIn(t *testing.T, name string, tenant kubevirtcluster.Tenant) *testShoot {
	require.NoError(t, land.AddCredentials(t.Context(), project, name, tenant.SecretData()))
	return &testShoot{T: t, name: name, tenant: tenant}
}

// manifests returns the case's objects under this shoot's name.
func (s *testShoot) manifests(c fixture.Case) (*gardencorev1beta1.CloudProfile, *gardencorev1beta1.Shoot) {
	profile, shoot := c.Profile(s), c.Shoot(s)
	profile.Name, shoot.Name, shoot.Spec.CloudProfile.Name, shoot.Spec.CredentialsBindingName = s.name, s.name, s.name, &s.name
	return profile, shoot
}

// apply does what a user's kubectl apply does, and asks for a reconcile even if nothing has changed.
func (s *testShoot) apply(c fixture.Case) {
	s.Helper()
	profile, shoot := s.manifests(c)
	shoot.Annotations = map[string]string{v1beta1constants.GardenerOperation: v1beta1constants.GardenerOperationReconcile}
	if s.shoot == nil {
		shoot.Annotations = nil
	} else if extensionscontroller.IsShootFailed(s.shoot) {
		shoot.Annotations[v1beta1constants.GardenerOperation] = v1beta1constants.ShootOperationRetry
	}
	require.NoError(s, kubectlApply(s.T, profile))
	if !s.isSetUpByHand {
		require.NoError(s, land.Provider.Offer(s.Context(), s.tenant.Namespace, profile))
	}
	// Gardener's admission reads the profile and the binding from caches.
	require.NoError(s, local.Await(s.Context(), 20*time.Second, func() error { return kubectlApply(s.T, shoot) }))
	s.shoot, s.applied = get[gardencorev1beta1.Shoot](s, land.Garden, project, s.name), c
}

// change reconciles the shoot with another case, and requires that plan has foretold which pools lose their machines.
func (s *testShoot) change(c fixture.Case) {
	s.Helper()
	oldProfile, _ := s.manifests(s.applied)
	profile, shoot := s.manifests(c)
	live, err := land.Garden.Kubectl(s.Context(), nil, "get", "shoot", "-n", project, s.name, "-o", "yaml")
	require.NoError(s, err)
	var planned struct {
		Pools []struct{ Name, Action string }
	}
	require.NoError(s,
		json.Unmarshal([]byte(commandLine(s.T, live, "plan", "-o", "json", "--provider-namespace", s.tenant.Namespace,
			"--from", "-", "--from", manifestFile(s.T, oldProfile), "--to", manifestFile(s.T, profile, shoot))), &planned))

	before := list[kubevirtv1.VirtualMachineList](s, land.Provider, s.owned()).Items
	s.reconcile(c)
	after := s.vms()
	for _, vm := range before {
		index := slices.IndexFunc(planned.Pools, func(pool struct{ Name, Action string }) bool {
			return pool.Name == vm.Labels[naming.LabelPool]
		})
		require.Equal(s, planned.Pools[index].Action == "Keep",
			after[vm.Name] == vm.UID, "%s: planned %v", vm.Name, planned.Pools)
	}
}

// commandLine runs gardener-kubevirt outside the repository, and returns what it prints.
func commandLine(t *testing.T, stdin string, args ...string) string {
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), land.Program("gardener-kubevirt"), args...)
	command.Dir, command.Stdin, command.Stderr = t.TempDir(), strings.NewReader(stdin), &stderr
	output, err := command.Output()
	require.NoError(t, err, "%s%s", output, &stderr)
	return string(output)
}

func manifestFile(t *testing.T, objects ...any) string {
	path := filepath.Join(t.TempDir(), "manifests.yaml")
	require.NoError(t, os.WriteFile(path, []byte(fixture.YAML(t, objects...)), 0o600))
	return path
}

func kubectlApply(t *testing.T, object client.Object) error {
	manifest, err := json.Marshal(object)
	require.NoError(t, err)
	_, err = land.Garden.Kubectl(t.Context(), manifest, "apply", "--validate=false", "-f", "-")
	return err
}

// await waits until the shoot is reconciled. Errors on the way are retried, as in Gardener.
func (s *testShoot) await() {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	require.NoError(s, land.AwaitShoot(ctx, s.shoot, func(operation gardencorev1beta1.LastOperation) error {
		if operation.State == gardencorev1beta1.LastOperationStateError {
			s.Log(operation.Description)
		}
		return nil
	}), "last operation: %+v", s.shoot.Status.LastOperation)
}

func (s *testShoot) reconcile(c fixture.Case) {
	s.Helper()
	s.apply(c)
	s.await()
}

// awaitError waits until the Shoot's status shows an error with the code and the text.
func (s *testShoot) awaitError(code gardencorev1beta1.ErrorCode, text string) {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		s.shoot = get[gardencorev1beta1.Shoot](t, land.Garden, project, s.name)
		require.Equal(t, s.shoot.Generation, s.shoot.Status.ObservedGeneration)
		require.NotEmpty(t, s.shoot.Status.LastErrors, s.shoot.Status.LastOperation)
		require.Contains(t, s.shoot.Status.LastErrors[0].Description, text)
		require.Equal(t, []gardencorev1beta1.ErrorCode{code}, s.shoot.Status.LastErrors[0].Codes)
	})
}

// retry does what the owner of a failed shoot must, once the cause is gone.
func (s *testShoot) retry() {
	s.Helper()
	require.True(s, extensionscontroller.IsShootFailed(s.shoot), s.shoot.Status.LastOperation)
	patch(s, land.Garden, s.shoot,
		"metadata: {annotations: {"+v1beta1constants.GardenerOperation+": "+v1beta1constants.ShootOperationRetry+"}}")
}

// forceDelete deletes the shoot, and forces that as soon as Gardener allows it: after an error with one of certain codes.
func (s *testShoot) forceDelete(code gardencorev1beta1.ErrorCode, text string) {
	s.Helper()
	require.NoError(s, land.Garden.Delete(s.Context(), s.shoot))
	s.awaitError(code, text)
	patch(s, land.Garden, s.shoot, "metadata: {annotations: {"+v1beta1constants.AnnotationConfirmationForceDeletion+`: "true"}}`)
	s.awaitGone()
}

// delete deletes the shoot, and requires that it has left nothing by the time it is gone.
func (s *testShoot) delete() {
	s.Helper()
	require.NoError(s, land.Garden.Delete(s.Context(), s.shoot))
	s.awaitGone()
	require.Empty(s, s.inventory())
}

func (s *testShoot) awaitGone() {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		shoot := &gardencorev1beta1.Shoot{}
		err := land.Garden.Get(s.Context(), client.ObjectKeyFromObject(s.shoot), shoot)
		require.True(t, apierrors.IsNotFound(err), "%v %+v", err, shoot.Status.LastOperation)
	})
}

func (s *testShoot) ownerLabels() map[string]string {
	return naming.OwnerLabels(v1alpha1.Owner{TechnicalID: s.technicalID(), ShootUID: string(s.shoot.UID)})
}

func (s *testShoot) technicalID() string {
	if s.shoot != nil && s.shoot.Status.TechnicalID != "" {
		return s.shoot.Status.TechnicalID
	}
	return "shoot--dev--" + s.name
}

// owned selects the shoot's objects in the provider cluster.
func (s *testShoot) owned() client.ListOption {
	return &client.ListOptions{Namespace: s.tenant.Namespace, LabelSelector: labels.SelectorFromSet(s.ownerLabels())}
}

func (s *testShoot) inventory() []string {
	objects, err := land.Provider.Inventory(s.Context(), s.tenant.Namespace, s.ownerLabels())
	require.NoError(s, err)
	return objects
}

func (s *testShoot) plane() *gardenlet.ControlPlane {
	return land.Gardenlet.ControlPlane(s.shoot)
}

// vms maps the names of the shoot's VMs to their UIDs.
func (s *testShoot) vms() map[string]types.UID {
	vms := map[string]types.UID{}
	for _, vm := range list[kubevirtv1.VirtualMachineList](s, land.Provider, s.owned()).Items {
		vms[vm.Name] = vm.UID
	}
	return vms
}

func (s *testShoot) instances() []kubevirtv1.VirtualMachineInstance {
	return list[kubevirtv1.VirtualMachineInstanceList](s, land.Provider, s.owned()).Items
}

func (s *testShoot) machines() []machinev1alpha1.Machine {
	return list[machinev1alpha1.MachineList](s, s.plane().Seed, client.InNamespace(s.technicalID())).Items
}

// awaitNodes waits for that many Ready nodes, each with its VM and a running Machine of the same name, and no others.
func (s *testShoot) awaitNodes(count int) []corev1.Node {
	s.Helper()
	var nodes []corev1.Node
	eventually(s.T, func(t require.TestingT) {
		machines := s.machines()
		require.Len(t, machines, count)
		for _, machine := range machines {
			require.Equal(t, machinev1alpha1.MachineRunning, machine.Status.CurrentStatus.Phase, machine.Status.LastOperation)
		}
		vms := s.vms()
		nodes = list[corev1.NodeList](t, s.plane().Shoot).Items
		require.Equal(t, []int{count, count}, []int{len(vms), len(nodes)}, "VMs and nodes")
		for _, node := range nodes {
			require.Contains(t, vms, node.Name)
			require.Equal(t, corev1.ConditionTrue, node.Status.Conditions[0].Status)
			require.Equal(t, naming.ProviderID(node.Name), node.Spec.ProviderID)
			require.NotEmpty(t, node.Labels[corev1.LabelTopologyZone])
			require.NotEmpty(t, node.Labels[corev1.LabelInstanceTypeStable])
		}
	})
	return nodes
}

// scale does what the autoscaler does.
func (s *testShoot) scale(deployment string, replicas int) {
	patch(s, s.plane().Seed, get[machinev1alpha1.MachineDeployment](s, s.plane().Seed, s.technicalID(),
		s.technicalID()+"-"+deployment), fmt.Sprintf("spec: {replicas: %d}", replicas))
}

// requests returns what the provider's API server has recorded of this shoot's credentials.
func (s *testShoot) requests() []kubevirtcluster.Request {
	requests, err := land.Provider.Requests(s.tenant)
	require.NoError(s, err)
	return requests
}

func count[T any](items []T, matches func(T) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) }))
}
