package e2e

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

func TestControlPlaneWithTheRoleAlone(t *testing.T) {
	t.Parallel()
	tenant, err := land.Provider.AddTenantWithRoleAlone(t.Context(), "role-alone")
	require.NoError(t, err)
	s := newShootIn(t, "role-alone", tenant)
	network := fixture.Patch(t, &multusv1.NetworkAttachmentDefinition{},
		`metadata: {namespace: role-alone, name: nodes}, spec: {config: '{"type":"bridge","ipam":{"range":"10.30.0.0/24"}}'}`)
	require.NoError(t, land.Provider.Create(t.Context(), network))
	// spec.networking.nodes misses this network on purpose.
	s.reconcile(fixture.Case{ProfileConfig: "networks: [{name: prod, definition: {name: nodes}}]", Networks: fixture.OfferedNodeNetwork})
	s.awaitNodes(1)

	t.Log("gardener-resource-manager applies every object")
	eventually(t, func(t require.TestingT) {
		for _, name := range []string{"seed", "shoot", "shoot-crds", "storageclasses"} {
			require.NoError(t, health.CheckManagedResourceApplied(get[resourcesv1alpha1.ManagedResource](t,
				land.Seed, s.technicalID(), "extension-controlplane-"+name)))
		}
	})
	require.Len(t, list[storagev1.StorageClassList](t, s.plane().Shoot).Items, 2)
	require.Equal(t, "mirror.example.com/csi-driver-kubevirt:pinned",
		get[appsv1.DaemonSet](t, s.plane().Shoot, metav1.NamespaceSystem,
			"csi-driver-node").Spec.Template.Spec.Containers[0].Image)

	t.Log("the pods are restricted, and find every file that their flags name")
	for _, name := range []string{"cloud-controller-manager", "csi-driver-controller", "csi-snapshot-controller"} {
		requireRunnable(t, get[appsv1.Deployment](t, land.Seed, s.technicalID(), name))
	}

	t.Log("a load balancer's endpoints follow the VMs")
	web := s.loadBalancer("web", "")
	web.awaitEndpoints(s.instances()[0].Name)
	web.awaitEndpoints(s.restart(s.instances()[0].Name).Name)
	s.requireCloudControllerIsWatchable()

	t.Log("the health check names the VM that is out of the VPN's reach")
	eventually(t, func(t require.TestingT) {
		worker := get[extensionsv1alpha1.Worker](t, land.Seed, s.technicalID(), s.name)
		condition := v1beta1helper.GetCondition(worker.Status.Conditions, gardencorev1beta1.ShootEveryNodeReady)
		require.NotNil(t, condition)
		require.Equal(t, gardencorev1beta1.ConditionFalse, condition.Status, condition.Message)
		require.Contains(t, condition.Message, "outside spec.networking.nodes (10.244.0.0/16)")
	})
	s.delete()
}

func requireRunnable(t *testing.T, deployment *appsv1.Deployment) {
	restricted := &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{
			Name: "restricted", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
		},
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: restricted.Name, Name: deployment.Name}, Spec: deployment.Spec.Template.Spec,
	}
	pod.Spec.PriorityClassName = "" // gardenlet brings the class
	require.NoError(t, land.Seed.CreateMissing(t.Context(), restricted))
	require.NoError(t, land.Seed.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))

	for _, container := range pod.Spec.Containers {
		eventually(t, func(t require.TestingT) {
			files := containerFiles(t, deployment, container)
			for _, arg := range container.Args {
				if flag, path, _ := strings.Cut(arg, "="); strings.HasSuffix(flag, "config") {
					require.Contains(t, slices.Collect(maps.Keys(files)), path, container.Name)
				}
			}
		})
	}
}

// containerFiles returns what a container of a Deployment in the seed finds in its volumes, by path.
func containerFiles(t require.TestingT, deployment *appsv1.Deployment, container corev1.Container) map[string]string {
	all, volumes := map[string]string{}, deployment.Spec.Template.Spec.Volumes
	for _, mount := range container.VolumeMounts {
		volume := volumes[slices.IndexFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })]
		files, err := local.VolumeFiles(context.Background(), land.Seed, deployment.Namespace, volume)
		require.NoError(t, err)
		for name, content := range files {
			all[filepath.Join(mount.MountPath, name)] = content
		}
	}
	return all
}

// requireCloudControllerIsWatchable does what the kubelet's probe and the shoot's Prometheus do.
func (s *testShoot) requireCloudControllerIsWatchable() {
	shoot := s.plane().Shoot
	kubectl := func(args string) string {
		output, err := shoot.Kubectl(s.Context(), nil, strings.Fields(args)...)
		require.NoError(s, err)
		return strings.TrimSpace(output)
	}
	ask := func(path, token string) (string, error) {
		server, err := kubernetes.NewForConfig(&rest.Config{
			Host: fmt.Sprint("https://127.0.0.1:", s.plane().CloudController.Port), BearerToken: token,
			TLSClientConfig: rest.TLSClientConfig{Insecure: true}, // it makes up its certificate
		})
		require.NoError(s, err)
		body, err := server.RESTClient().Get().AbsPath(path).DoRaw(s.Context())
		return string(body), err
	}
	require.NotEmpty(s, get[coordinationv1.Lease](s, shoot, metav1.NamespaceSystem, "cloud-controller-manager").Spec.HolderIdentity)
	_, err := ask("/healthz", "")
	require.NoError(s, err)

	kubectl("create serviceaccount scraper")
	token := kubectl("create token scraper")
	_, err = ask("/metrics", token)
	require.True(s, apierrors.IsForbidden(err), err)
	kubectl("create clusterrolebinding scraper --clusterrole system:monitoring --serviceaccount default:scraper")
	eventually(s.T, func(t require.TestingT) {
		metrics, err := ask("/metrics", token)
		require.NoError(t, err)
		for _, name := range []string{"rest_client_requests_total", "process_open_fds", "gardener_kubevirt_provider_requests_total"} {
			require.True(t, strings.Contains(metrics, "\n"+name), name)
		}
	})
}

// asTenant returns a client with the shoot's credentials, to do what KubeVirt's own programs would.
func (s *testShoot) asTenant() client.Client {
	config, err := clientcmd.RESTConfigFromKubeConfig(s.tenant.Kubeconfig)
	require.NoError(s, err)
	tenantClient, err := client.New(config, client.Options{Scheme: land.Provider.Scheme()})
	require.NoError(s, err)
	return tenantClient
}

func TestInstallation(t *testing.T) {
	t.Parallel()
	_, err := land.Seed.Kubectl(t.Context(), nil, "create", "--validate=strict",
		"-f", filepath.Join(land.Root, "example", "extension.yaml"))
	require.NoError(t, err)
	eventually(t, func(t require.TestingT) {
		for _, lease := range []string{"gardener-extension-heartbeat", "provider-kubevirt-leader-election"} {
			require.NotEmpty(t, get[coordinationv1.Lease](t, land.Seed, landscape.ExtensionNamespace, lease).Spec.RenewTime)
		}
	})
}
