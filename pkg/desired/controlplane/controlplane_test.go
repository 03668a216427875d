package controlplane_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func controlPlaneOf(t *testing.T, c fixture.Case) desiredcontrolplane.ControlPlane {
	shoot, profile := c.Stored(t)
	config, errs := validation.ControlPlane(shoot.Spec.Provider.ControlPlaneConfig, profile)
	require.Empty(t, errs)
	images := map[string]string{}
	for _, name := range desiredcontrolplane.AllImages() {
		images[name] = "images.example.com/" + name
	}
	return desiredcontrolplane.ControlPlane{
		Owner: fixture.Owner, Config: config, Networks: c.Resolved(t).Networks,
		VolumeTypes: profile.PersistentVolumeTypes(), Profile: profile, Images: images,
		Credentials: credentials.Credentials{
			Server: "https://provider.example.com", Namespace: fixture.Namespace, Token: "example",
		},
		SeedNamespace: fixture.Owner.TechnicalID, GenericKubeconfig: "generic-token-kubeconfig", Replicas: 1,
	}
}

func only[T client.Object](t *testing.T, build func() ([]client.Object, error)) []T {
	objects, err := build()
	require.NoError(t, err)
	var found []T
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func TestControlPlaneObjects(t *testing.T) {
	plane := controlPlaneOf(t, fixture.Case{
		Networks:     fixture.NodeNetwork,
		ControlPlane: "cloudControllerManager: {featureGates: {WatchList: false, AllBeta: true}}, storage: {defaultVolumeType: fast}",
		ProfileSpec:  "volumeTypes: [{name: standard, class: ceph-block}, {name: fast, class: nvme}, {name: old, class: tape, usable: false}]",
	})
	data := only[*corev1.Secret](t, plane.SeedObjects)[0].Data
	fixture.Golden(t, "cloud-config", string(data["cloud-config.yaml"]), string(data["kubeconfig"]))
	fixture.Golden(t, "seed-deployments", only[*appsv1.Deployment](t, plane.SeedObjects))
	fixture.Golden(t, "csi-node", only[*appsv1.DaemonSet](t, plane.ShootObjects))
	fixture.Golden(t, "storage-classes", only[client.Object](t, plane.StorageClasses))
}

func TestOnlyMCMDeletesNodes(t *testing.T) {
	plane := controlPlaneOf(t, fixture.Case{})
	for _, role := range only[*rbacv1.ClusterRole](t, plane.ShootObjects) {
		for _, rule := range role.Rules {
			require.False(t, slices.Contains(rule.Resources, "nodes") && slices.Contains(rule.Verbs, "delete"), role.Name)
		}
	}
}

func TestVolumeTypes(t *testing.T) {
	plane := controlPlaneOf(t, fixture.Case{
		ProfileSpec: "volumeTypes: [{name: standard, class: ceph}, {name: zonal, class: san}, {name: scratch, class: nvme}]",
		ProfileConfig: `volumeTypes: [{name: zonal, scope: Zone, snapshotClass: san-snapshots},
			{name: scratch, scope: Host, persistentVolumes: false}], loadBalancers: {allowedAnnotations: []}`,
	})
	fixture.Golden(t, "volume-types", only[client.Object](t, plane.StorageClasses),
		string(only[*corev1.Secret](t, plane.SeedObjects)[0].Data["cloud-config.yaml"]))
}

func TestNewCredentialsRestartTheirUsers(t *testing.T) {
	plane := controlPlaneOf(t, fixture.Case{})
	before := only[*appsv1.Deployment](t, plane.SeedObjects)
	plane.Credentials.Token = "rotated"
	var restarted []string
	for i, after := range only[*appsv1.Deployment](t, plane.SeedObjects) {
		if !equality.Semantic.DeepEqual(before[i].Spec.Template, after.Spec.Template) {
			restarted = append(restarted, after.Name)
		}
	}
	require.Equal(t, []string{"cloud-controller-manager", "csi-driver-controller"}, restarted)
}

func TestStorageCanBeSwitchedOff(t *testing.T) {
	plane := controlPlaneOf(t, fixture.Case{ControlPlane: "storage: {enabled: false}"})
	require.Len(t, only[*appsv1.Deployment](t, plane.SeedObjects), 1)
	require.Empty(t, only[*appsv1.DaemonSet](t, plane.ShootObjects))
	require.Empty(t, only[client.Object](t, plane.ShootCRDs))
	require.Empty(t, only[client.Object](t, plane.StorageClasses))
}
