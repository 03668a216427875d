package admission

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	ctrladmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func gardenWith(objects ...client.Object) garden {
	reader := fake.NewClientBuilder().WithScheme(gardenerkubernetes.GardenScheme).WithObjects(objects...).Build()
	return garden{profiles: reader, live: reader}
}

func storedShoot(t *testing.T, c fixture.Case) *gardencorev1beta1.Shoot {
	shoot, _ := c.Stored(t)
	return shoot
}

func TestShoots(t *testing.T) {
	const badPages = "memory: {hugepages: {pageSize: 3Gi}}"
	good, bad := storedShoot(t, fixture.Case{}), storedShoot(t, fixture.Case{Worker: badPages})
	deleted, foreign := bad.DeepCopy(), bad.DeepCopy()
	deleted.DeletionTimestamp, foreign.Spec.Provider.Type = new(metav1.Now()), "other"
	webhook := &validator[*gardencorev1beta1.Shoot]{gardenWith(fixture.Case{}.Profile(t)).validateShoot}

	for name, c := range map[string]struct {
		shoot, old client.Object
		refusal    string
	}{
		"a good one":                {shoot: good},
		"a bad one":                 {shoot: bad, refusal: "workers[0].providerConfig.memory.hugepages.pageSize"},
		"a new fault":               {shoot: bad, old: good, refusal: "pageSize"},
		"an old fault":              {shoot: storedShoot(t, fixture.Case{Worker: badPages, Pool: "maximum: 9"}), old: bad},
		"another zone in its place": {shoot: storedShoot(t, fixture.Case{Pool: "zones: [north-b]"}), old: good, refusal: "can only be appended"},
		"one that is being deleted": {shoot: deleted, old: good},
		"another provider's":        {shoot: foreign},
	} {
		if err := webhook.Validate(t.Context(), c.shoot, c.old); c.refusal == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.refusal, name)
		}
	}
	require.ErrorContains(t, gardenWith().validateShoot(t.Context(), good, nil), "cannot read the Shoot's CloudProfile")
}

func TestAWarningIsInTheAnswer(t *testing.T) {
	shoot := storedShoot(t, fixture.Case{ControlPlane: "cloudControllerManager: {featureGates: {WatchList: true}}"})
	response := withWarnings(ctrladmission.HandlerFunc(func(ctx context.Context, _ ctrladmission.Request) ctrladmission.Response {
		require.NoError(t, gardenWith(fixture.Case{}.Profile(t)).validateShoot(ctx, shoot, nil))
		return ctrladmission.Allowed("")
	}))(t.Context(), ctrladmission.Request{})
	require.Len(t, response.Warnings, 1)
	require.Contains(t, response.Warnings[0], "featureGates[WatchList]: has no effect")
}

func TestAProfilesOldFaultBlocksNoUpdate(t *testing.T) {
	const unknownType = "machineTypes: [{name: absent}]"
	bad := fixture.Case{ProfileConfig: unknownType}.Profile(t)
	require.ErrorContains(t, validateCloudProfile(t.Context(), bad, fixture.Case{}.Profile(t)), "is not in spec.machineTypes")
	require.NoError(t, validateCloudProfile(t.Context(),
		fixture.Case{ProfileConfig: unknownType + ", egressCIDRs: [192.0.2.0/28]"}.Profile(t), bad))
}

func TestTheMutatorDefaultsAndAsksForTheInfrastructure(t *testing.T) {
	c := fixture.Case{Spec: "networking: {nodes: null}", ProfileConfig: "podNetwork: {cidr: 10.200.0.0/16}"}
	mutator, shoot := shootMutator{gardenWith(c.Profile(t))}, storedShoot(t, c)
	require.NoError(t, mutator.Mutate(t.Context(), shoot, nil))
	require.Equal(t, new("10.200.0.0/16"), shoot.Spec.Networking.Nodes)

	t.Log("gardenlet removes the task after each reconcile")
	old := shoot.DeepCopy()
	shoot.Annotations = nil
	require.NoError(t, mutator.Mutate(t.Context(), shoot, old))
	require.Equal(t, map[string]string{"shoot.gardener.cloud/tasks": "deployInfrastructure"}, shoot.Annotations)
}

func secretFor(namespace, login string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "garden-dev", Name: "team"},
		Data: map[string][]byte{naming.KubeconfigKey: fmt.Appendf(nil, `{current-context: a,
  contexts: [{name: a, context: {cluster: a, user: a, namespace: %s}}],
  clusters: [{name: a, cluster: {server: "https://provider.example.com"}}], users: [{name: a, user: {%s}}]}`, namespace, login)},
	}
}

func bindingOf(secret *corev1.Secret) *securityv1alpha1.CredentialsBinding {
	binding := &securityv1alpha1.CredentialsBinding{
		ObjectMeta: *secret.ObjectMeta.DeepCopy(), CredentialsRef: corev1.ObjectReference{Kind: "Secret", Name: secret.Name},
	}
	binding.Labels = selector(v1beta1constants.LabelExtensionProviderTypePrefix).MatchLabels
	return binding
}

func TestABindingNeedsASafeSecret(t *testing.T) {
	safe, unsafe := secretFor("one", "token: a"), secretFor("one", "tokenFile: /etc/token")
	require.NoError(t, gardenWith(safe).validateCredentialsBinding(t.Context(), bindingOf(safe), nil))
	require.ErrorContains(t, gardenWith(unsafe).validateCredentialsBinding(t.Context(), bindingOf(unsafe), nil),
		"credentialsRef: Secret garden-dev/team: data.kubeconfig.users[a].tokenFile")
	require.ErrorContains(t, gardenWith().validateCredentialsBinding(t.Context(), bindingOf(safe), nil), "not found")
}

func TestTheNamespaceIsFixedOnceAShootHasComeUp(t *testing.T) {
	old := secretFor("one", "token: a")
	for status, isFixed := range map[string]bool{
		"lastOperation: {type: Create, state: Error}":     false,
		"lastOperation: {type: Create, state: Succeeded}": true,
		"lastOperation: {type: Reconcile, state: Error}":  true,
		// The seed asks for the earlier namespace with this code.
		"lastOperation: {type: Reconcile, state: Error}, lastErrors: [{codes: [ERR_CONFIGURATION_PROBLEM]}]": false,
	} {
		shoot := fixture.Patch(t, storedShoot(t, fixture.Case{Spec: "credentialsBindingName: team"}), "status: {"+status+"}")
		validate := validateCredentials(gardenWith(bindingOf(old), shoot), secretCredentials)
		assert.NoError(t, validate(t.Context(), secretFor("one", "token: b"), old), status)
		if err := validate(t.Context(), secretFor("two", "token: a"), old); isFixed {
			assert.ErrorContains(t, err, "cannot change from one to two", status)
		} else {
			assert.NoError(t, err, status)
		}
	}
}

func TestCredentialsMustLeadToTheRegion(t *testing.T) {
	const here, elsewhere = `servers: ["https://provider.example.com"]`, `servers: ["https://south.example.com"]`
	secret := secretFor("one", "token: a")
	shoot := storedShoot(t, fixture.Case{Spec: "credentialsBindingName: team"})
	withRegions := func(regions string, more ...client.Object) garden {
		return gardenWith(append(more, secret, bindingOf(secret), fixture.Case{ProfileConfig: "regions: [" + regions + "]"}.Profile(t))...)
	}
	require.NoError(t, withRegions("{name: north, "+here+"}").validateShoot(t.Context(), shoot, nil))
	require.NoError(t, withRegions("{name: default, "+elsewhere+"}").validateShoot(t.Context(), shoot, nil))
	require.ErrorContains(t, withRegions("{name: default, "+here+"}").validateShoot(t.Context(), shoot, nil), "the provider cluster of region default")
	moved := withRegions("{name: north, " + elsewhere + "}")
	require.ErrorContains(t, moved.validateShoot(t.Context(), shoot, nil), "this region's is at https://south.example.com")
	require.ErrorContains(t, moved.validateShoot(t.Context(), shoot, storedShoot(t, fixture.Case{})), "spec.region", "another binding")
	require.NoError(t, moved.validateShoot(t.Context(), shoot, fixture.Patch(t, shoot, "spec: {purpose: testing}")), "the same binding")

	running, changed := fixture.Patch(t, shoot, "status: {lastOperation: {type: Reconcile}}"), secret.DeepCopy()
	changed.Data[naming.KubeconfigKey] = bytes.Replace(changed.Data[naming.KubeconfigKey], []byte("provider."), []byte("south."), 1)
	require.ErrorContains(t, validateCredentials(withRegions("{name: north, "+here+"}", running), secretCredentials)(t.Context(), changed, secret),
		"the server cannot change")
	require.NoError(t, validateCredentials(withRegions("{name: north, "+elsewhere+"}", running), secretCredentials)(t.Context(), changed, secret))
}
