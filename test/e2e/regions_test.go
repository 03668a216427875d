package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

// site is a provider cluster with a network and an image of its own under the same names as the other's.
type site struct {
	*kubevirtcluster.Cluster
	proxy *faults.Proxy
	// operator leads there through the proxy.
	operator *clientcmdapi.Config
}

func newSite(t *testing.T, region string) site {
	ctx := t.Context()
	cluster, err := land.Provider.StartAnother(ctx, region)
	require.NoError(t, err)
	proxy, err := faults.Start(cluster.Config)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	source := fixture.Patch(t, &cdiv1beta1.DataSource{}, "metadata: {namespace: "+region+", name: ubuntu-22-04}, spec: {source: {pvc: {name: ubuntu, namespace: infra}}}")
	require.NoError(t, errors.Join(cluster.AddSharedNetwork(ctx, region, "prod"), cluster.Create(ctx, source)))
	for _, command := range []string{
		"create serviceaccount operator", "create clusterrolebinding operator --clusterrole cluster-admin --serviceaccount default:operator",
	} {
		_, err := cluster.Kubectl(ctx, nil, strings.Fields(command)...)
		require.NoError(t, err)
	}
	direct, err := cluster.ServiceAccountKubeconfig(ctx, metav1.NamespaceDefault, "operator")
	require.NoError(t, err)
	rerouted, err := proxy.Reroute(direct)
	require.NoError(t, err)
	operator, err := clientcmd.Load(rerouted)
	require.NoError(t, err)
	return site{cluster, proxy, operator}
}

// The two clusters are this test's own, as discover would find all that other tests have added to the landscape's.
func TestTwoClustersServeOneProfile(t *testing.T) {
	isSlow(t)
	t.Parallel()
	const page = "docs/operations/regions.md"
	sites, d, both := map[string]site{"north": newSite(t, "west"), "south": newSite(t, "east")}, manual.NewDesk(t, land), clientcmdapi.NewConfig()
	regions := map[string]string{"north": "west", "south": "east"}
	for context, s := range sites {
		name := s.operator.CurrentContext
		both.Clusters[name], both.AuthInfos[name], both.Contexts[context] = s.operator.Clusters[name], s.operator.AuthInfos[name], s.operator.Contexts[name]
	}
	kubeconfig := filepath.Join(d.Dir, "admin.kubeconfig")
	require.NoError(t, errors.Join(os.Remove(kubeconfig), clientcmd.WriteToFile(*both, kubeconfig), land.AddProject(t.Context(), "garden-sites")))
	require.NoError(t, land.Garden.CreateMissing(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.GardenNamespace}}))
	d.Follow(page, "Write the profile", "sites")
	d.Run(`sed -i 's/^  name: kubevirt$/  name: sites/' cloudprofile.yaml; kubectl --kubeconfig garden.kubeconfig apply -f cloudprofile.yaml`)

	shootIn := func(region, binding string) *gardencorev1beta1.Shoot {
		shoot := fixture.Case{
			Spec:     "cloudProfile: {name: sites}, region: " + region + ", credentialsBindingName: kubevirt-" + binding,
			Pool:     "zones: [" + region + "-a], machine: {type: standard-2, image: {version: 22.4.0}}, volume: {type: ceph-block}",
			Networks: "profileNetworks: [{name: prod, default: true}]",
		}.Shoot(t)
		shoot.Namespace, shoot.Name = "garden-sites", region
		return shoot
	}
	shoots := map[string]*testShoot{}
	for context, region := range regions {
		d.Run(strings.NewReplacer("--region south", "--region "+region, "south", context).Replace(d.Commands(page, "Add a team", "sites")))
		require.NoError(t, sites[context].AwaitPolicies(t.Context()))
		shoots[context] = &testShoot{T: t, shoot: shootIn(region, context)}
		// Gardener's admission reads the profile and the binding from caches.
		require.NoError(t, local.Await(t.Context(), time.Minute, func() error { return land.Garden.Create(t.Context(), shoots[context].shoot) }))
	}
	require.Regexp(t, "its credentials lead to .*, the provider cluster of region .*west, and this region's is at ",
		land.Garden.Create(t.Context(), fixture.Patch(t, shootIn("east", "north"), "metadata: {name: astray}")))
	for context, region := range regions {
		shoots[context].await()
		vms := list[kubevirtv1.VirtualMachineList](t, sites[context]).Items
		require.Len(t, vms, 1)
		require.Equal(t, region+"/prod", vms[0].Spec.Template.Spec.Networks[0].Multus.NetworkName)
		require.Equal(t, region, *vms[0].Spec.DataVolumeTemplates[0].Spec.SourceRef.Namespace)
		require.Regexp(t, `\nsites +Fits `, d.Run("gardener-kubevirt tenant list -f cloudprofile.yaml --context "+context))
	}
	commands := strings.Split(strings.TrimSpace(d.Commands(page, "Look at all clusters", "sites")), "\n")
	require.Regexp(t, `^CONTEXT .*\nnorth +sites +sites +west .*\nsouth +sites +sites +east .*\n$`, d.Run(commands[0]))

	t.Log("one cluster goes down")
	sites["south"].proxy.Set(func(*http.Request) faults.Fault { return faults.Unreachable })
	sites["south"].proxy.Disconnect()
	for _, s := range shoots {
		before := s.shoot.DeepCopy()
		s.shoot.Spec.Provider.Workers[0].Minimum = 2
		require.NoError(t, land.Garden.Patch(t.Context(), s.shoot, client.MergeFrom(before)))
	}
	shoots["north"].await()
	require.Len(t, list[kubevirtv1.VirtualMachineList](t, sites["north"]).Items, 2)
	require.Len(t, list[kubevirtv1.VirtualMachineList](t, sites["south"]).Items, 1)
	for _, command := range commands {
		output, code := d.Try(command)
		require.Equal(t, 2, code)
		require.Regexp(t, `(?s)^CONTEXT .*\nerror: context south is left out`, output)
		require.Equal(t, strings.Contains(command, "machines"), strings.Contains(output, "\nnorth "), output)
	}

	sites["south"].proxy.Set(func(*http.Request) faults.Fault { return faults.None })
	shoots["south"].await()
	for context, s := range shoots {
		require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
		s.awaitGone()
		left, err := sites[context].Inventory(t.Context(), "sites", nil)
		require.NoError(t, err)
		require.Empty(t, left)
	}
}
