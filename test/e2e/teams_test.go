package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

const (
	teamsPage       = "docs/operations/teams.md"
	credentialsPage = "docs/operations/credentials.md"
)

// teamByTheManual is a team with a project of its own name, and one Shoot there.
type teamByTheManual struct {
	*testShoot
	web balancer
}

func addTeamByTheManual(t *testing.T, d manual.Desk, name string, c fixture.Case) *teamByTheManual {
	require.NoError(t, land.AddProject(t.Context(), "garden-"+name))
	d.Follow(teamsPage, "Adding a team", name)
	shoot := c.Shoot(t)
	shoot.Namespace, shoot.Spec.CloudProfile.Name, shoot.Spec.CredentialsBindingName = "garden-"+name, "by-the-manual", new("kubevirt")
	require.NoError(t, land.Provider.AwaitPolicies(t.Context()))
	require.NoError(t, local.Await(t.Context(), time.Minute, func() error { return land.Garden.Create(t.Context(), shoot) }))
	return &teamByTheManual{testShoot: &testShoot{T: t, name: shoot.Name, shoot: shoot, tenant: kubevirtcluster.Tenant{Namespace: name}}}
}

func TestThreeTeamsByTheManual(t *testing.T) {
	isSlow(t)
	t.Parallel()
	ctx, d := t.Context(), manual.NewDesk(t, land)
	c := fixture.Case{
		ProfileConfig: strings.Replace(fixture.OfferedNetwork, "ipam", "manual-claims", 1), Networks: fixture.OfferedNodeNetwork,
	}
	profile := c.Profile(t)
	profile.Name = "by-the-manual"
	d.Write("cloudprofile.yaml", profile)
	require.NoError(t, land.Garden.CreateMissing(ctx, profile, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.GardenNamespace}}))
	var teams []*teamByTheManual
	for _, name := range []string{"red", "green", "blue"} {
		teams = append(teams, addTeamByTheManual(t, d, name, c))
	}
	red, green, blue := teams[0], teams[1], teams[2]
	for _, team := range teams {
		team.await()
		team.web = team.loadBalancer("web", "")
		team.web.awaitEndpoints(team.awaitNodes(1)[0].Name)
	}
	vms, address := []map[string]types.UID{red.vms(), green.vms()}, green.web.awaitAddress()
	patch(t, land.Garden, blue.shoot, "spec: {hibernation: {enabled: true}}")
	blue.await()

	t.Log("a Secret that only claims to be a team's gets no token")
	require.NoError(t, land.AddCredentials(ctx, "garden-green", "claimed", map[string][]byte{
		naming.KubeconfigKey: []byte(regexp.MustCompile(`token: \S+`).ReplaceAllString(d.Run("cat red.kubeconfig"), "token: guessed")),
	}))
	output, code := d.Try(d.Commands(credentialsPage, "Rotating a team's token", "red"))
	require.Equal(t, 2, code)
	require.Contains(t, output, "the Secrets [garden-green/claimed garden/red.kubevirt] say that they are team red's")
	require.Contains(t, d.Run("gardener-kubevirt tenant rotate red --garden-kubeconfig garden.kubeconfig --secret garden/red.kubevirt"),
		"Secret garden-green/claimed is left out")
	require.Contains(t, string(get[corev1.Secret](t, land.Garden, "garden-green", "claimed").Data[naming.KubeconfigKey]), "token: guessed")

	t.Log("a run that is cut off revokes nothing, and the next revokes both old tokens")
	output, code = d.Try("gardener-kubevirt tenant rotate green --garden-kubeconfig garden.kubeconfig --timeout 1ms")
	require.Equal(t, 2, code)
	require.Contains(t, output, "the old token is not revoked")
	d.Run("gardener-kubevirt machines --kubeconfig green.kubeconfig")
	require.Equal(t, 2, strings.Count(d.Follow(credentialsPage, "Rotating a team's token", "green"), "Revoked"))
	require.Contains(t, d.Follow(credentialsPage, "Rotating a team's token", "blue"), "Revoked")
	for _, team := range teams {
		require.Equal(t, get[corev1.Secret](t, land.Garden, v1beta1constants.GardenNamespace, team.tenant.Namespace+".kubevirt").Data,
			get[corev1.Secret](t, land.Seed, team.technicalID(), v1beta1constants.SecretNameCloudProvider).Data)
		eventually(t, func(t require.TestingT) {
			output, _ := d.Try("gardener-kubevirt machines --kubeconfig " + team.tenant.Namespace + ".kubeconfig")
			require.Contains(t, output, "Unauthorized")
		})
		require.Regexp(t, `(?m)^`+team.tenant.Namespace+` +Fits +shoot--\w+--test +\S+ +[0-9-]+ `, d.Follow(teamsPage, "Listing the teams", ""))
	}

	t.Log("a team goes once its shoot has, and the others notice nothing")
	output, code = d.Try(d.Commands(teamsPage, "Removing a team", "blue"))
	require.Equal(t, 2, code)
	require.Contains(t, output, "team blue has the shoots shoot--blue--test")
	blue.await()
	blue.delete()
	require.Contains(t, d.Follow(teamsPage, "Removing a team", "blue"), "Removed Namespace blue")
	require.Equal(t, vms, []map[string]types.UID{red.vms(), green.vms()})
	require.Equal(t, address, green.web.awaitAddress())
	green.scale("main-z1", 2)
	nodes := green.awaitNodes(2)
	green.web.awaitEndpoints(nodes[0].Name, nodes[1].Name)
	red.delete()
	green.delete()
}

func TestARefusalReachesTheShoot(t *testing.T) {
	t.Parallel()
	tenant, err := land.Provider.AddTenantWithRoleAlone(t.Context(), "refused")
	require.NoError(t, err)
	s := newShootIn(t, "refused", tenant)
	s.isSetUpByHand = true
	s.apply(fixture.Case{Networks: fixture.NodeNetwork})
	s.awaitError(gardencorev1beta1.ErrorInfraUnauthorized, "have the operator give the team the grant `networks`")
	s.apply(fixture.Case{})
	s.awaitError(gardencorev1beta1.ErrorConfigurationProblem, "the server of the image https://images.example.com/24.4.0.img is not allowed; "+
		"use what the CloudProfile offers or, if it offers that, have the operator apply `gardener-kubevirt tenant sync`")
	s.isSetUpByHand = false
	s.apply(fixture.Case{Networks: fixture.StaticNodeNetwork})
	s.awaitError(gardencorev1beta1.ErrorConfigurationProblem, "the network infra/storage needs the grant `networks`")
	s.delete()
}

// The programs are this version's. What they make at first is what those of v0.2.0-dev made with its defaults.
func TestATeamOfV020KeepsItsNodesAndAddresses(t *testing.T) {
	t.Parallel()
	ctx, d := t.Context(), manual.NewDesk(t, land)
	d.Run("sed s/ipam/earlier-claims/ " + land.Root + "/test/upgrade/testdata/v0.2.0-dev/tenant/earlier.yaml | kubectl apply -f -")
	s := newShootIn(t, "earlier", kubevirtcluster.Tenant{Namespace: "earlier", Kubeconfig: []byte(d.Run("gardener-kubevirt tenant kubeconfig earlier"))})
	s.isSetUpByHand = true
	now := fixture.Case{ProfileConfig: strings.Replace(fixture.OfferedNetwork, "ipam", "earlier-claims", 1), Networks: "profileNetworks: [{name: prod}]"}
	earlier := now
	earlier.ProfileConfig += `, podNetwork: {blockedCIDRs: []}, loadBalancers: {allowedAnnotations: ["*"], allowedAddresses: [0.0.0.0/0]}`
	s.reconcile(earlier)
	node, web := s.awaitNodes(1)[0].Name, s.loadBalancer("web", "loadBalancerIP: 198.51.100.77")
	web.change("metadata: {annotations: {metallb.io/allow-shared-ip: web, example.com/pool: public}}")
	eventually(t, func(t require.TestingT) { require.Contains(t, web.inProvider(t).Annotations, "example.com/pool") })
	patch(t, land.Provider, web.inProvider(t), "metadata: {annotations: {metallb.io/allow-shared-ip: web}}")
	claims := func(t require.TestingT) []coordinationv1.Lease {
		return list[coordinationv1.LeaseList](t, land.Provider, client.InNamespace("earlier-claims")).Items
	}
	patch(t, land.Provider, &claims(t)[0], "metadata: {labels: {"+naming.LabelProviderNamespace+": null}}")
	vms, address := s.vms(), web.awaitAddress()
	requireKept := func(port int) {
		web.change(fmt.Sprintf("spec: {ports: [{name: http, port: %d, nodePort: %d}]}", port, web.service.Spec.Ports[0].NodePort))
		eventually(t, func(t require.TestingT) { require.EqualValues(t, port, web.inProvider(t).Spec.Ports[0].Port) })
		web.awaitEndpoints(node)
		require.Equal(t, []any{vms, address, "198.51.100.77"}, []any{s.vms(), web.awaitAddress(), web.inProvider(t).Spec.LoadBalancerIP})
		require.Subset(t, web.inProvider(t).Annotations, map[string]string{"metallb.io/allow-shared-ip": "web", "example.com/pool": "public"})
	}

	t.Log("check lists what the new defaults cut off")
	profile, shoot := s.manifests(now)
	d.Write("cloudprofile.yaml", profile)
	d.Write("shoot.yaml", shoot)
	output, _ := d.Try("gardener-kubevirt check -f cloudprofile.yaml -f shoot.yaml --provider-namespace earlier")
	for _, finding := range []string{
		"the nodes no longer reach others in 10.244.0.0/16", "no policy limits the credentials",
		"keeps the address 198.51.100.77, the annotation example.com/pool, the annotation metallb.io/allow-shared-ip only until",
	} {
		require.Contains(t, output, finding)
	}
	s.reconcile(now)
	requireKept(81)

	t.Log("the policy lets all of it stay, and the claim gets its label")
	d.Run("gardener-kubevirt tenant sync earlier -f cloudprofile.yaml | kubectl apply -f -")
	require.NoError(t, land.Provider.AwaitPolicies(ctx))
	s.reconcile(now)
	requireKept(82)
	eventually(t, func(t require.TestingT) { require.Equal(t, s.name, claims(t)[0].Labels[naming.LabelProviderNamespace]) })
	fresh := s.loadBalancer("fresh", "loadBalancerIP: 198.51.100.78")
	fresh.awaitEvent("LoadBalancerReady", "spec.loadBalancerIP has no effect")
	s.delete()
	require.Empty(t, claims(t))
}
