package e2e

import (
	"bytes"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/controllermanager/controller/namespacedcloudprofile"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
)

func TestAdmission(t *testing.T) {
	s := newShoot(t, "admission")
	requireRefused := func(object client.Object, findings ...string) {
		t.Helper()
		eventually(t, func(collect require.TestingT) {
			err := kubectlApply(t, object)
			for _, finding := range append(findings, "denied the request") {
				require.ErrorContains(collect, err, finding)
			}
		})
	}

	t.Log("CloudProfile")
	profile, _ := s.manifests(fixture.Case{ProfileConfig: `machineTypes: [{name: standard, limits: {cpu: "1"}}]`})
	requireRefused(profile, "spec.providerConfig.machineTypes[0].limits.cpu")
	profile, _ = s.manifests(fixture.Case{})
	require.NoError(t, kubectlApply(t, profile))

	t.Log("Shoot, with all findings at once")
	_, shoot := s.manifests(fixture.Case{
		Worker: "memory: {hugepages: {pageSize: 3Gi}}", Networks: `tenantNetworks: [{name: a, config: "{}"}]`,
	})
	requireRefused(shoot, "spec.provider.workers[0].providerConfig.memory.hugepages.pageSize", "tenantNetworks[0].config")

	t.Log("Shoot, with a quantity that has a billion digits")
	_, shoot = s.manifests(fixture.Case{Worker: `memory: {guest: "1e999999999"}`})
	requireRefused(shoot, "spec.provider.workers[0].providerConfig.memory.guest", "8Pi")

	t.Log("Secret, and bindings of one that has no label yet")
	unsafe := map[string][]byte{
		naming.KubeconfigKey: bytes.Replace(s.tenant.Kubeconfig, []byte("token:"), []byte("tokenFile:"), 1),
	}
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: project, Name: s.name},
		Data:       unsafe,
	}
	requireRefused(secret, "data.kubeconfig.users[gardener-token-", "].tokenFile")
	secret.Name = "unsafe"
	require.NoError(t, kubectlApply(t, secret))
	credentialsBinding, secretBinding := landscape.Bindings(project, secret.Name)
	for _, binding := range []client.Object{credentialsBinding, secretBinding} {
		err := land.Garden.Create(t.Context(), binding)
		require.ErrorContains(t, err, "denied the request")
		require.Regexp(t, `data\.kubeconfig\.users\[gardener-token-\w+\]\.tokenFile`, err.Error())
	}

	credentialsBinding.CredentialsRef.Name = s.name
	require.NoError(t, land.Garden.Create(t.Context(), credentialsBinding))

	t.Log("NamespacedCloudProfile")
	namespaced := &gardencorev1beta1.NamespacedCloudProfile{ObjectMeta: metav1.ObjectMeta{Namespace: project, Name: s.name}}
	namespaced.Spec = fixture.Patch(t, namespaced.Spec, "parent: {kind: CloudProfile, name: admission}, "+
		"machineImages: [{name: ubuntu, versions: [{version: 26.4.0, architectures: [amd64], cri: [{name: containerd}]}]}]")
	require.ErrorContains(t, land.Garden.Create(t.Context(), namespaced.DeepCopy()), `"ubuntu 26.4.0": has no source`)
	namespaced.Spec.ProviderConfig = fixture.Config(t, "CloudProfileConfig",
		`machineImages: [{name: ubuntu, versions: [{version: 26.4.0, sourceURL: "https://images.example.com/26"}]}]`)
	require.NoError(t, land.Garden.Create(t.Context(), namespaced))
	namespacedcloudprofile.MergeCloudProfiles(namespaced, get[gardencorev1beta1.CloudProfile](t, land.Garden, "", s.name))
	namespaced.Status.ObservedGeneration = namespaced.Generation
	require.NoError(t, land.Garden.Status().Update(t.Context(), namespaced))
	merged, err := shootpkg.StoredProfile(&namespaced.Status.CloudProfileSpec)
	require.NoError(t, err)
	require.Len(t, merged.Config.MachineImages[0].Versions, 3)

	t.Log("the defaults")
	_, shoot = s.manifests(fixture.Case{
		Spec: "networking: {nodes: null, providerConfig: {overlay: {enabled: false}}}", Networks: fixture.StaticNodeNetwork,
	})
	require.NoError(t, land.Garden.Create(t.Context(), shoot, client.DryRunAll))
	require.Equal(t, new("10.244.20.0/24"), shoot.Spec.Networking.Nodes)
	require.JSONEq(t, `{"overlay": {"enabled": false, "createPodRoutes": true}}`, string(shoot.Spec.Networking.ProviderConfig.Raw))

	t.Log("an update of zones")
	s.apply(fixture.Case{})
	_, shoot = s.manifests(fixture.Case{Pool: "zones: [north-b, north-a]"})
	requireRefused(shoot, "zones can only be appended")
	s.await()
	require.Contains(t, s.shoot.Annotations[v1beta1constants.ShootTasks], v1beta1constants.ShootTaskDeployInfrastructure,
		"a periodic reconcile includes the Infrastructure too")
	s.delete()
}
