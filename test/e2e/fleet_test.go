package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

func fromJSON[T any](t require.TestingT, text string) (value T) {
	require.NoError(t, json.NewDecoder(strings.NewReader(text)).Decode(&value), text)
	return value
}

func TestTheREADMELeadsFromAnEmptyFolderToNodes(t *testing.T) {
	host := kubevirtcluster.Host("l40", "north", "north-b")
	host.Spec.Taints = []corev1.Taint{{Key: "accelerator", Value: "l40", Effect: corev1.TaintEffectNoSchedule}}
	host.Status.Capacity["nvidia.com/L40"] = resource.MustParse("4")
	require.NoError(t, land.Provider.Create(t.Context(), host))
	d, blocks := manual.NewDesk(t, land), manual.CodeBlocks(t, land, "README.md", "From a KubeVirt cluster to a shoot")
	require.Len(t, blocks, 4)
	discover, addTeam, manifest, create := blocks[0], blocks[1], blocks[2], blocks[3]
	require.NotContains(t, addTeam, "--grant")
	require.LessOrEqual(t, strings.Count(manifest, "\n"), 11, "ten lines, and the GPU pool")

	// This comes before other tests add their hosts and networks.
	d.Run(discover)
	d.Run(`sed -i 's|https://cloud-images.ubuntu.com/.*/|https://images.example.com/|' cloudprofile.yaml`)
	d.Run(addTeam)
	require.NoError(t, land.Provider.AwaitPolicies(t.Context()))
	require.NoError(t, os.WriteFile(filepath.Join(d.Dir, "shoot.yaml"), []byte(manifest), 0o600))
	require.Contains(t, d.Run("gardener-kubevirt check -f cloudprofile.yaml --kubeconfig team-1.kubeconfig --fail-on error"),
		"KubeVirt clones infra/ubuntu")
	require.NoError(t, land.Garden.CreateMissing(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.GardenNamespace}}))
	require.NoError(t, local.Await(t.Context(), time.Minute, func() error { // Gardener's admission reads from caches
		if output, code := d.Try(create); code != 0 {
			return errors.New(output)
		}
		return nil
	}))
	t.Parallel()

	s := &testShoot{T: t, name: "first", tenant: kubevirtcluster.Tenant{Namespace: "team-1"}}
	s.shoot = get[gardencorev1beta1.Shoot](t, land.Garden, project, s.name)
	s.await()
	s.awaitNodes(2)
	s.loadBalancer("web", "").awaitEndpoints(slices.Collect(maps.Keys(s.vms()))...)
	for _, vm := range list[kubevirtv1.VirtualMachineList](t, land.Provider, s.owned()).Items {
		require.Equal(t, "dev", vm.Labels["kubevirt.provider.extensions.gardener.cloud/project"])
	}
	require.Regexp(t, `(?m)^team-1 +dev +first +gpu +\S+ +l40 +10\.244\.\S+ +8 +32Gi +1 +Running +-$`,
		d.Run("gardener-kubevirt machines -A"))
	require.Regexp(t, `\nteam-1 +dev +first +2 +10 +36Gi +1 +0 +120Gi +1\n$`,
		d.Run("gardener-kubevirt machines --sum --kubeconfig team-1.kubeconfig"))
	refusal, code := d.Try("gardener-kubevirt drain-plan l40 --kubeconfig team-1.kubeconfig")
	require.Equal(t, 2, code)
	require.Regexp(t, "use a kubeconfig that may list .* in the whole cluster", refusal)
	s.delete()
}

func TestMachinesSaysWhyAVMIsStuck(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "unplaced")
	s.apply(s.privateHosts(fixture.Case{}))
	eventually(t, func(t require.TestingT) {
		require.Regexp(t, `unplaced +main +\S+ +- +10\.244\.20\.10 +4 +8Gi +0 +ErrorUnschedulable +no host can take VM`,
			manual.NewDesk(s.T, land).Run("gardener-kubevirt machines -n unplaced"))
	})
	s.delete()
}

func TestADrainDoesWhatItsPlanSays(t *testing.T) {
	isSlow(t)
	first := newShoot(t, "planned")
	ungranted, err := land.Provider.AddTenantWithRoleAlone(t.Context(), "planned-2")
	require.NoError(t, err)
	require.NoError(t, land.Provider.GrantNetworks(t.Context(), ungranted.Namespace))
	second, host := newShootIn(t, "planned-2", ungranted), first.addHost(1)
	migrate := "providerConfig: " + string(fixture.Config(t, "WorkerConfig", "hostMaintenance: Migrate").Raw)
	replace := "providerConfig: " + string(fixture.Config(t, "WorkerConfig", replacingWorker).Raw)
	pools := func(late, former string) fixture.Case {
		return first.privateHosts(fixture.Case{Pool: "name: fixed, " + withData, Worker: replacingWorker, MorePools: []string{
			"name: late, " + withData + ", " + late, "name: former, " + former, "name: local, volume: {type: fast}, " + migrate,
		}})
	}
	second.apply(first.privateHosts(fixture.Case{Worker: "hostMaintenance: Migrate"}))
	first.reconcile(pools(replace, migrate))
	first.reconcile(pools("", replace)) // which replaces no VM
	second.await()

	type planned struct {
		Shoot, Pool, Name, Action, Obstacle string
		LostDataVolumes                     []string
		HasRoom                             bool
	}
	plan := func(expectedCode int) []planned {
		output, code := manual.NewDesk(t, land).Try("gardener-kubevirt drain-plan -o json " + host)
		require.Equal(t, expectedCode, code, output)
		return fromJSON[struct{ Nodes []planned }](t, output).Nodes
	}
	for _, node := range plan(1) {
		require.Equal(t, []any{"Wait", false, "no host is left that has the labels owner=planned"},
			[]any{node.Action, node.HasRoom, node.Obstacle})
	}
	first.addHost(2)
	nodes, summary := plan(0), []string{}
	for _, node := range nodes {
		summary = append(summary, fmt.Sprint(node.Shoot, " ", node.Pool, " ", node.Action, " ", node.LostDataVolumes))
	}
	require.ElementsMatch(t, []string{
		"planned fixed Replace [data]", "planned late Migrate []", "planned former Replace []", "planned local Replace []",
		"planned-2 main Replace []",
	}, summary)

	first.drain(host)()
	first.awaitNodes(4)
	second.awaitNodes(1)
	after := first.vms()
	maps.Copy(after, second.vms())
	for _, node := range nodes {
		require.Equal(t, node.Action == "Migrate", after[node.Name] != "", node)
	}
	require.Empty(t, plan(0))
	first.delete()
}

func TestOrphansOfAForcedDeletionAreRemoved(t *testing.T) {
	isSlow(t)
	living := newShoot(t, "survivor")
	require.NoError(t, land.Provider.GrantClaims(t.Context(), living.name, "orphan-claims"))
	own, err := land.Provider.NewCredentials(t.Context(), living.name)
	require.NoError(t, err)
	forced, d := newShootIn(t, "orphaned", own), manual.NewDesk(t, land)
	c := fixture.Case{
		ProfileConfig: strings.Replace(fixture.OfferedNetwork, "ipam", "orphan-claims", 1), Networks: fixture.OfferedNodeNetwork,
		Worker: "hostMaintenance: Migrate",
	}
	living.apply(c)
	forced.reconcile(c)
	living.await()
	forced.loadBalancer("web", "").awaitEndpoints(slices.Collect(maps.Keys(forced.vms()))...)
	foreign := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: living.name, Name: "foreign", Labels: naming.OwnerLabels(
		v1alpha1.Owner{TechnicalID: forced.technicalID(), ShootUID: "of-another-garden"})}}
	require.NoError(t, land.Provider.Create(t.Context(), foreign))
	claims := func(s *testShoot) []coordinationv1.Lease {
		return list[coordinationv1.LeaseList](t, land.Provider,
			client.InNamespace("orphan-claims"), client.MatchingLabels(s.ownerLabels())).Items
	}

	anchor := regexp.MustCompile(`gardener-token-\w+`).Find(own.Kubeconfig)
	d.Run("kubectl -n survivor delete secret " + string(anchor))
	forced.awaitCondition(gardencorev1beta1.ErrorInfraUnauthenticated, "renew the shoot's credentials")
	forced.forceDelete(gardencorev1beta1.ErrorInfraUnauthenticated, "renew the shoot's credentials")
	// Pods and claims go with what owns them.
	left := slices.DeleteFunc(forced.inventory(), func(object string) bool { return strings.HasPrefix(object, "Pod ") })
	left, kept := append(left, "Lease "+claims(forced)[0].Name), living.inventory()

	const orphans = "gardener-kubevirt orphans -A --garden-kubeconfig garden.kubeconfig "
	output, code := d.Try(orphans + "-o json")
	require.Equal(t, 1, code, output)
	found := map[string][]string{}
	for _, orphan := range fromJSON[struct {
		Orphans []struct {
			ShootUID string
			Objects  []struct{ Kind, Name string }
		}
	}](t, output).Orphans {
		for _, object := range orphan.Objects {
			found[orphan.ShootUID] = append(found[orphan.ShootUID], object.Kind+" "+object.Name)
		}
	}
	require.ElementsMatch(t, left, found[string(forced.shoot.UID)])
	require.NotContains(t, found, string(living.shoot.UID))

	output, code = d.Try(fmt.Sprint(orphans, "--delete ", forced.shoot.UID, " ", living.shoot.UID))
	require.Equal(t, 2, code)
	require.Contains(t, output, "nothing is deleted")
	output, _ = d.Try(fmt.Sprint(strings.Replace(orphans, "-A", "-n orphan-claims", 1), "--delete ", forced.shoot.UID))
	require.Contains(t, output, "its VMs may still run in another namespace")
	require.Len(t, forced.vms(), 1)
	require.Len(t, claims(forced), 1)
	require.Contains(t, d.Run(fmt.Sprint(orphans, "--delete ", forced.shoot.UID)), "1 VirtualMachine")
	require.Empty(t, forced.inventory())
	require.Empty(t, claims(forced))
	require.Equal(t, kept, living.inventory())
	require.Len(t, claims(living), 1)
	get[corev1.Secret](t, land.Provider, living.name, foreign.Name)
	living.delete()
}
