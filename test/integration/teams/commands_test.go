package teams

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func teamNamed(t *testing.T, name, profile string) tenant.Team {
	args := []string{"tenant", "list", "-o", "json"}
	if profile != "" {
		args = append(args, "-f", "-")
	}
	var listed struct{ Teams []tenant.Team }
	require.NoError(t, json.Unmarshal([]byte(operate(t, profile, args...)), &listed))
	index := slices.IndexFunc(listed.Teams, func(team tenant.Team) bool { return team.Name == name })
	require.GreaterOrEqual(t, index, 0)
	return listed.Teams[index]
}

// sync applies what `tenant sync` prints for one team, and returns its notes.
func sync(t *testing.T, name, profile string) (notes []string) {
	printed, stderr, code := run(t, profile, "tenant", "sync", name, "-f", "-", "--kubeconfig", cluster.Kubeconfig)
	require.Zero(t, code, stderr)
	apply(t, printed)
	for line := range strings.Lines(stderr) {
		if text, found := strings.CutPrefix(line, "note: team "+name+": "); found {
			notes = append(notes, text)
		}
	}
	return notes
}

func TestSyncFollowsTheProfileAndKeepsWhatATeamHas(t *testing.T) {
	t.Parallel()
	before, after := offer, fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: ceph-block}, {name: new, class: san}]"}
	before.Networks, before.Pool = fixture.OfferedNodeNetwork, "machine: {type: gpu}"
	as, ctx := addTeam(t, "synced", before, "--grant", "check", "--quota", "requests.cpu=9"), t.Context()
	node := machineOf(t, before, as.name, "node").VM()
	require.NoError(t, as.Create(ctx, node))
	binding := fixture.Patch(t, &rbacv1.RoleBinding{},
		"metadata: {namespace: synced, name: identity}, roleRef: {kind: Role, name: gardener}, subjects: [{kind: User, name: workload}]")
	require.NoError(t, errors.Join(cluster.Create(ctx, binding), as.Create(ctx, object(t, as.name, service+", metadata: {name: old, annotations: {metallb.io/address-pool: teams}}"))))

	profile := fixture.YAML(t, after.Profile(t))
	was := teamNamed(t, as.name, fixture.YAML(t, before.Profile(t)))
	require.Equal(t, []any{tenant.PolicyFits, []string{"check"}, []string{fixture.Owner.TechnicalID}}, []any{was.Policy, was.Grants, was.Shoots})
	require.Len(t, was.Tokens, 1)
	require.NotEmpty(t, was.Tokens[0].Expires)
	require.Equal(t, tenant.PolicyUnchecked, teamNamed(t, as.name, "").Policy)
	require.Equal(t, tenant.PolicyOutdated, teamNamed(t, as.name, profile).Policy)
	require.Regexp(t, `(?m)^synced +Unchecked +shoot--dev--test +check +20\d\d-\d\d-\d\d +requests.cpu=\S+/9,`, operate(t, "", "tenant", "list"))

	require.Empty(t, sync(t, as.name, profile))
	now := teamNamed(t, as.name, profile)
	require.Equal(t, []any{tenant.PolicyFits, was.Grants, was.Quota}, []any{now.Policy, now.Grants, now.Quota})
	granted := &rbacv1.ClusterRoleBinding{}
	require.NoError(t, cluster.Get(ctx, client.ObjectKey{Name: "gardener.synced.check"}, granted))
	require.Len(t, granted.Subjects, 2)
	require.NoError(t, create(service, "metadata: {name: new, annotations: {metallb.io/address-pool: teams}}")(t, as), "its shoot may not be reconciled yet")
	require.NoError(t, create(disk, "spec: {storage: {storageClassName: san}}")(t, as))
	require.ErrorContains(t, create(service, "spec: {loadBalancerIP: 198.51.100.7}")(t, as), "the address 198.51.100.7")
	successor := machineOf(t, before, as.name, "successor").VM()
	require.NoError(t, as.Create(ctx, successor.DeepCopy(), client.DryRunAll), "its node's GPU and network are no longer offered")

	require.NoError(t, as.Delete(ctx, node))
	eventually(t, func(t require.TestingT) {
		require.True(t, apierrors.IsNotFound(as.Get(ctx, client.ObjectKeyFromObject(node), node)))
	})
	sync(t, as.name, profile)
	require.ErrorContains(t, as.Create(ctx, successor, client.DryRunAll), "needs the grant `networks`")

	all, _, _ := run(t, profile, "tenant", "sync", "-f", "-", "--kubeconfig", cluster.Kubeconfig)
	require.Contains(t, all, operate(t, profile, "tenant", "sync", as.name, "-f", "-"))
	_, notes, code := run(t, strings.Replace(profile, "name: test", "name: other", 1), "tenant", "sync", "-f", "-", "--kubeconfig", cluster.Kubeconfig)
	require.Equal(t, cli.ExitFindings, code)
	require.Contains(t, notes, "team synced is left out, as its profile test is not among the files")
}

// addEarlierTeam applies what the command `tenant` of v0.2.0-dev printed.
func addEarlierTeam(t *testing.T, name string) team {
	manifests, err := os.ReadFile("../../upgrade/testdata/v0.2.0-dev/tenant/earlier.yaml")
	require.NoError(t, err)
	apply(t, strings.ReplaceAll(string(manifests), "earlier", name))
	return login(t, name)
}

// It is not parallel, as the teams of v0.2.0-dev share their roles.
func TestTeamsOfV020AreSyncedAndRemoved(t *testing.T) {
	ctx, profile := t.Context(), fixture.YAML(t, offer.Profile(t))
	plain, own := addEarlierTeam(t, "plain"), addEarlierTeam(t, "own-networks")
	require.NoError(t, own.Create(ctx, object(t, own.name, network)))
	busy := fixture.Patch(t, &corev1.Service{}, "metadata: {name: busy}, spec: {type: LoadBalancer}")
	busy.Namespace, busy.Labels = plain.name, naming.OwnerLabels(fixture.Owner)
	for port := range int32(70) {
		busy.Spec.Ports = append(busy.Spec.Ports, corev1.ServicePort{Name: fmt.Sprint("p", port), Port: port + 1})
	}
	rogue := fixture.Patch(t, machineOf(t, offer, plain.name, "rogue").VM(), "spec: {template: {spec: {tolerations: [{operator: Exists}]}}}")
	require.NoError(t, errors.Join(plain.Create(ctx, busy), plain.Create(ctx, rogue)))
	require.Equal(t, tenant.PolicyMissing, teamNamed(t, plain.name, profile).Policy)
	checked, _, _ := run(t, profile, "check", "-f", "-", "-n", plain.name, "--kubeconfig", cluster.Kubeconfig)
	require.Contains(t, checked, "no policy limits the credentials in namespace plain")

	require.Contains(t, sync(t, own.name, profile)[0], "it gets the grant networks")
	require.Contains(t, sync(t, plain.name, profile)[0], "its shoots use :Exists::, which is not among its profiles' tolerations")
	require.Equal(t, []string{"migration", "networks", "shared", "volume-expansion"}, teamNamed(t, own.name, profile).Grants)
	synced := teamNamed(t, plain.name, profile)
	require.Equal(t, []any{tenant.PolicyFits, tenant.DefaultGrants}, []any{synced.Policy, synced.Grants})
	require.Equal(t, "140", new(synced.Quota[corev1.ResourceServicesNodePorts]).String(), "twice what it uses")
	require.ErrorContains(t, instance("tolerations: [{operator: Exists}]")(t, plain), "the toleration")
	require.Error(t, create(network, "")(t, plain))

	remove := func(name string) (string, int) {
		stdout, stderr, code := run(t, "", "tenant", "remove", name, "--kubeconfig", cluster.Kubeconfig)
		return stdout + stderr, code
	}
	refuses := func(name, because string) {
		eventually(t, func(t require.TestingT) {
			output, code := remove(name)
			require.Equal(t, cli.ExitUsage, code)
			require.Contains(t, output, because)
		})
	}
	kept := object(t, plain.name, disk)
	require.NoError(t, plain.Create(ctx, kept))
	refuses("kube-system", "has no team kube-system")
	refuses(plain.name, "nothing is removed: team plain has the shoots shoot--dev--test")
	require.NoError(t, errors.Join(plain.Delete(ctx, busy), plain.Delete(ctx, rogue)))
	refuses(plain.name, "nothing is removed: namespace plain holds DataVolume plain/tried")
	require.NoError(t, cluster.Delete(ctx, kept))
	eventually(t, func(t require.TestingT) {
		output, code := remove(plain.name)
		require.Zero(t, code, output)
		require.Contains(t, output, "Removed Namespace plain")
	})
	left, err := cluster.Kubectl(ctx, nil, "get", "-A", "-o", "name",
		"roles,rolebindings,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings")
	require.NoError(t, err)
	require.NotContains(t, left, "plain")
	require.Contains(t, left, "clusterrole.rbac.authorization.k8s.io/gardener-shared\n")
	require.Equal(t, tenant.PolicyFits, teamNamed(t, own.name, profile).Policy)

	t.Log("a namespace with the operator's own objects stays")
	require.NoError(t, errors.Join(own.Delete(ctx, object(t, own.name, network)), cluster.AddSharedNetwork(ctx, own.name, "offered")))
	output, code := remove(own.name)
	require.Zero(t, code, output)
	require.Contains(t, output, "Namespace own-networks stays, as it holds NetworkAttachmentDefinition own-networks/offered")
	refuses(own.name, "has no team")
}

func TestVMsThatAreNoNodesAreShown(t *testing.T) {
	t.Parallel()
	as, ctx := addTeam(t, "mixed", offer), t.Context()
	other := machineOf(t, offer, as.name, "pet").VM()
	delete(other.Labels, naming.LabelPool)
	delete(other.Spec.Template.ObjectMeta.Labels, naming.LabelPool)
	bootSecret, err := machineOf(t, offer, as.name, "pet").BootSecret(nil, nil)
	require.NoError(t, errors.Join(err, as.Create(ctx, bootSecret), as.Create(ctx, other)))
	running := &kubevirtv1.VirtualMachineInstance{}
	eventually(t, func(t require.TestingT) {
		require.NoError(t, as.Get(ctx, client.ObjectKeyFromObject(other), running))
		require.True(t, running.IsRunning())
	})
	require.Regexp(t, `(?m)^mixed +- +- +- +pet +north-a-\d +- +4 +8Gi +0 +Running +it is no node$`, operate(t, "", "machines", "-A"))
	plan, _, _ := run(t, "", "drain-plan", running.Status.NodeName, "--kubeconfig", cluster.Kubeconfig)
	require.Regexp(t, `mixed/pet +- +- +- +it is no node`, plan)
}

func TestCheckAsksAsTheTeamAndSeesAsTheOperator(t *testing.T) {
	t.Parallel()
	sound := fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: ceph-block}]"}
	as := addTeam(t, "checked", sound)
	check := func(c fixture.Case) (string, int) {
		stdout, stderr, code := run(t, fixture.YAML(t, c.Profile(t), c.Shoot(t)), "check", "-f", "-", "-n", as.name, "--kubeconfig", cluster.Kubeconfig)
		return stdout + stderr, code
	}
	output, code := check(sound)
	require.Zero(t, code, output)
	for finding, c := range map[string]fixture.Case{
		"the credentials may not create tenant networks; give the team the grant `networks`": {Networks: fixture.NodeNetwork},
		"the network infra/storage needs the grant `networks`":                               {Networks: fixture.StaticNodeNetwork},
		"the storage class san is not allowed":                                               {ProfileSpec: "volumeTypes: [{name: standard, class: san}]"},
	} {
		output, code := check(c)
		require.Equal(t, cli.ExitFindings, code)
		require.Contains(t, output, finding)
	}
}
