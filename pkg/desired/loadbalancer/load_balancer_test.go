package loadbalancer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func newBalancer(t *testing.T, settings, service string) desiredloadbalancer.LoadBalancer {
	return desiredloadbalancer.LoadBalancer{
		Service: fixture.Patch(t, fixture.Patch(t, &corev1.Service{}, "spec: {type: LoadBalancer, ipFamilies: [IPv4]}"), service),
		Config: cloudconfig.Config{
			Namespace: fixture.Namespace, Owner: fixture.Owner, OnPodNetwork: true,
			LoadBalancers: fixture.Patch(t, v1alpha1.LoadBalancers{}, settings),
		},
	}
}

func TestOnlyARequestedAddressIsTakenBack(t *testing.T) {
	balancer := newBalancer(t, "allowedAddresses: [192.0.2.0/24]", "")
	inProvider := balancer.New()
	inProvider.Spec.LoadBalancerIP = "192.0.2.1" // as kube-vip notes its choice
	for _, step := range []struct{ requested, expected string }{
		{"", "192.0.2.1"}, {"198.51.100.1", "192.0.2.1"}, {"192.0.2.2", "192.0.2.2"}, {"", ""},
	} {
		balancer.Service.Spec.LoadBalancerIP = step.requested
		balancer.Adjust(inProvider)
		require.Equal(t, step.expected, inProvider.Spec.LoadBalancerIP)
	}
}

const demanding = `metadata: {annotations: {metallb.io/allow-shared-ip: web, kube-vip.io/loadbalancerIPs: 192.0.2.7}}, spec: {loadBalancerIP: 192.0.2.7}`

func TestByDefaultAShootAsksForNothing(t *testing.T) {
	balancer := newBalancer(t, "", demanding)
	made := balancer.New()
	require.Empty(t, made.Spec.LoadBalancerIP)
	require.Equal(t, map[string]string{naming.AnnotationManagedKeys: ""}, made.Annotations)
	require.Equal(t, []string{
		"spec.loadBalancerIP has no effect, as the CloudProfile's allowedAddresses do not hold it.",
		"The CloudProfile keeps these annotations from the provider cluster: kube-vip.io/loadbalancerIPs, metallb.io/allow-shared-ip.",
	}, balancer.Remarks(made))
}

func TestWhatALoadBalancerHasStaysUntilTheShootChangesIt(t *testing.T) {
	balancer := newBalancer(t, "", demanding)
	existing := fixture.Patch(t, balancer.New(), demanding)
	existing.Annotations[naming.AnnotationManagedKeys] = "kube-vip.io/loadbalancerIPs,metallb.io/allow-shared-ip"
	existing.Annotations[naming.AnnotationRequestedAddress] = "192.0.2.7"
	adjusted := existing.DeepCopy()
	balancer.Adjust(adjusted)
	require.Equal(t, existing, adjusted)
	require.Empty(t, balancer.Remarks(existing))

	balancer = newBalancer(t, "", strings.ReplaceAll(demanding, "192.0.2.7", "192.0.2.8"))
	balancer.Adjust(adjusted)
	require.Empty(t, adjusted.Spec.LoadBalancerIP)
	require.Equal(t, []string{"metallb.io/allow-shared-ip"}, desiredloadbalancer.ManagedAnnotations(adjusted))
	require.NotContains(t, adjusted.Annotations, "kube-vip.io/loadbalancerIPs")
}

func TestASharingKeyHoldsWithinItsShoot(t *testing.T) {
	for _, key := range desiredloadbalancer.SharingKeys {
		balancer := newBalancer(t, `allowedAnnotations: ["*"]`, "metadata: {annotations: {"+key+": web}}")
		made := balancer.New()
		require.Equal(t, "tenant."+fixture.Owner.ShootUID+".web", made.Annotations[key])

		balancer.Config.LoadBalancers.AllowedAnnotations = nil
		adjusted := made.DeepCopy()
		balancer.Adjust(adjusted)
		require.Equal(t, made, adjusted)
	}
}

func TestTheProfileCanRuleOutLocalTraffic(t *testing.T) {
	const local = "spec: {externalTrafficPolicy: Local}"
	made, balancer := newBalancer(t, "", local).New(), newBalancer(t, "externalTrafficPolicy: Cluster", local)
	require.Equal(t, corev1.ServiceExternalTrafficPolicyLocal, made.Spec.ExternalTrafficPolicy)
	balancer.Adjust(made)
	require.Equal(t, corev1.ServiceExternalTrafficPolicyCluster, made.Spec.ExternalTrafficPolicy)
	require.Contains(t, balancer.Remarks(made)[0], "the CloudProfile sets")
}

func TestASharedAddressIsNotLocal(t *testing.T) {
	balancer := newBalancer(t, `allowedAnnotations: ["*"]`, "metadata: {annotations: {metallb.io/allow-shared-ip: web}}, spec: {externalTrafficPolicy: Local}")
	made := balancer.New()
	require.Equal(t, corev1.ServiceExternalTrafficPolicyCluster, made.Spec.ExternalTrafficPolicy)
	require.Equal(t, []string{"Pods see a host's address, not the client's, as it may share its address."}, balancer.Remarks(made))

	balancer.Service.Annotations = nil
	balancer.Adjust(made)
	require.Equal(t, corev1.ServiceExternalTrafficPolicyLocal, made.Spec.ExternalTrafficPolicy)
}

func TestSourceRangesThatAreNotEnforcedStopTheTraffic(t *testing.T) {
	for ranges, isStopped := range map[string]bool{"[]": false, "[0.0.0.0/0]": false, "[192.0.2.0/24]": true, `[192.0.2.0/24, "::/0"]`: true} {
		service := "spec: {loadBalancerSourceRanges: " + ranges + "}"
		require.Equal(t, isStopped, newBalancer(t, "enforcesSourceRanges: false", service).Obstacle(nil) != "", ranges)
		require.Empty(t, newBalancer(t, "enforcesSourceRanges: true", service).Obstacle(nil), ranges)
	}
}

func TestFamilies(t *testing.T) {
	const prefers, requires = "ipFamilies: [IPv4, IPv6], ipFamilyPolicy: PreferDualStack", "ipFamilies: [IPv4, IPv6], ipFamilyPolicy: RequireDualStack"
	for name, c := range map[string]struct {
		// existing are the families of the provider's Service, and asked its policy and families afterwards.
		inShoot, existing, asked, served string
	}{
		"a preference is the provider's to meet": {prefers, "", "PreferDualStack []", "[]"},
		"a requirement is passed on":             {requires, "", "RequireDualStack [IPv4 IPv6]", "[IPv4 IPv6]"},
		"a provider with one family":             {prefers, "IPv4", "PreferDualStack [IPv4]", "[IPv4]"},
		"a later requirement refuses nothing":    {requires, "IPv4", "PreferDualStack [IPv4]", "[IPv4]"},
		"source ranges of one family":            {prefers + ", loadBalancerSourceRanges: [192.0.2.0/24]", "", "SingleStack [IPv4]", "[IPv4]"},
		"an address of one family":               {prefers + `, loadBalancerIP: "2001:db8::1"`, "", "SingleStack [IPv6]", "[IPv6]"},
		"the second is dropped":                  {"ipFamilies: [IPv4]", "IPv4, IPv6", "SingleStack [IPv4]", "[IPv4]"},
		"the first stays, without endpoints":     {prefers + ", loadBalancerSourceRanges: [192.0.2.0/24]", "IPv6, IPv4", " [IPv6 IPv4]", "[IPv4]"},
	} {
		balancer := newBalancer(t, `allowedAddresses: ["2001:db8::/64"]`, "spec: {"+c.inShoot+"}")
		existing := fixture.Patch(t, &corev1.Service{}, "spec: {ipFamilies: ["+c.existing+"]}")
		require.Empty(t, balancer.Obstacle(existing), name)
		balancer.Adjust(existing)
		require.Equal(t, c.asked, fmt.Sprintf("%s %s", ptr.Deref(existing.Spec.IPFamilyPolicy, ""), existing.Spec.IPFamilies), name)
		require.Equal(t, c.served, fmt.Sprint(balancer.AsServed(existing).Spec.IPFamilies), name)
	}
}
