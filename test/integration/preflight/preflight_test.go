package preflight_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

var cluster *kubevirtcluster.Cluster

func TestMain(m *testing.M) {
	kubevirtcluster.RunTests(m.Run, &cluster)
}

// scene is a provider cluster and a shoot. The tests share the cluster, so they run in turn and undo their changes.
type scene struct {
	fixture.Case
	// objects is a YAML list of objects to create, in the tenant's namespace unless they are cluster-wide.
	objects string
	// kubevirt is a merge patch to the KubeVirt resource, and host one to the first host.
	kubevirt, host string
	// uninstalled is an API group that the cluster does not know.
	uninstalled             string
	roleAlone, profileAlone bool
	// findings are the starts of "severity check: message", in order.
	findings []string
}

func (s scene) check(t *testing.T, tenant kubevirtcluster.Tenant) []string {
	var objects []*unstructured.Unstructured
	require.NoError(t, yaml.Unmarshal([]byte("["+s.objects+"]"), &objects))
	for _, object := range objects {
		object.SetNamespace(tenant.Namespace)
		require.NoError(t, cluster.Create(t.Context(), object))
		t.Cleanup(func() { assert.NoError(t, cluster.Delete(context.Background(), object, client.GracePeriodSeconds(0))) })
	}
	patchUntilCleanup(t, &kubevirtv1.KubeVirt{ObjectMeta: metav1.ObjectMeta{Namespace: "infra", Name: "kubevirt"}}, s.kubevirt)
	patchUntilCleanup(t, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "arm"}}, s.host)

	proxy, err := faults.Start(cluster.Config)
	require.NoError(t, err)
	defer proxy.Close()
	proxy.Uninstall(s.uninstalled)
	kubeconfig, err := proxy.Reroute(tenant.Kubeconfig)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(path, kubeconfig, 0o600))

	if !strings.Contains(s.ProfileSpec, "volumeTypes") {
		s.ProfileSpec = "volumeTypes: [{name: standard, class: ceph-block}], " + s.ProfileSpec
	}
	require.NoError(t, cluster.Offer(t.Context(), tenant.Namespace, s.Profile(t)))
	manifests := fixture.YAML(t, s.Profile(t))
	if !s.profileAlone {
		manifests = fixture.YAML(t, s.Profile(t), s.Shoot(t))
	}
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), []string{"check", "-f", "-", "--kubeconfig", path, "-o", "json"},
		strings.NewReader(manifests), &stdout, &stderr)
	var report struct {
		Findings []struct{ Severity, Check, Message, Remedy string }
	}
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &report), stderr.String())
	require.Equal(t, min(len(report.Findings), cli.ExitFindings), code)
	var found []string
	for _, finding := range report.Findings {
		require.NotEmpty(t, finding.Remedy)
		found = append(found, fmt.Sprintf("%s %s: %s", finding.Severity, finding.Check, finding.Message))
	}
	return found
}

func patchUntilCleanup[T client.Object](t *testing.T, object T, patch string) {
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	patched := fixture.Patch(t, object, patch)
	require.NoError(t, cluster.Update(t.Context(), patched))
	object.SetResourceVersion(patched.GetResourceVersion())
	t.Cleanup(func() { assert.NoError(t, cluster.Update(context.Background(), object)) })
}

func TestFindings(t *testing.T) {
	granted, err := cluster.AddTenant(t.Context(), "granted")
	require.NoError(t, err)
	alone, err := cluster.AddTenantWithRoleAlone(t.Context(), "alone")
	require.NoError(t, err)
	require.NoError(t, cluster.GrantNetworks(t.Context(), alone.Namespace))
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			found := s.check(t, map[bool]kubevirtcluster.Tenant{false: granted, true: alone}[s.roleAlone])
			require.Len(t, found, len(s.findings))
			for i, expected := range s.findings {
				assert.True(t, strings.HasPrefix(found[i], expected), "expected %q, got %q", expected, found[i])
			}
		})
	}

	requests, err := cluster.Requests(granted)
	require.NoError(t, err)
	for _, request := range requests {
		require.False(t, request.IsWrite(), request)
	}

	t.Run("a token that expires soon", func(t *testing.T) {
		var kubeconfig bytes.Buffer
		require.Zero(t, cli.Run(t.Context(), []string{"tenant", "kubeconfig", "granted", "--duration", "240h",
			"--kubeconfig", cluster.Kubeconfig}, nil, &kubeconfig, io.Discard))
		found := scene{}.check(t, kubevirtcluster.Tenant{Namespace: "granted", Kubeconfig: kubeconfig.Bytes()})
		require.Len(t, found, 1)
		require.Regexp(t, "^warning expiry: the credentials expire at 20", found[0])
	})
	t.Run("no permissions", func(t *testing.T) {
		require.NoError(t, cluster.DeleteAllOf(t.Context(), &rbacv1.RoleBinding{}, client.InNamespace(alone.Namespace)))
		require.EventuallyWithT(t, func(collect *assert.CollectT) {
			assert.Contains(collect, scene{}.check(t, alone)[0],
				"error permissions: in namespace alone, the credentials may not get/list/watch/create/delete virtualmachines,")
		}, time.Minute, 100*time.Millisecond)
	})
	t.Run("a token that is not accepted", func(t *testing.T) {
		alone.Kubeconfig = bytes.Replace(alone.Kubeconfig, []byte(`token: "`), []byte(`token: "x`), 1)
		found := scene{}.check(t, alone)
		require.Len(t, found, 1)
		require.Regexp(t, "^error access: .*renew the shoot's credentials", found[0])
	})
}

// It changes the whole cluster, and so comes last.
func TestTheProvidersCNI(t *testing.T) {
	ctx := t.Context()
	_, err := cluster.AddTenant(ctx, "cni")
	require.NoError(t, err)
	check := func(c fixture.Case) string {
		var stdout bytes.Buffer
		cli.Run(ctx, []string{"check", "-f", "-", "-n", "cni", "--kubeconfig", cluster.Kubeconfig},
			strings.NewReader(fixture.YAML(t, c.Profile(t), c.Shoot(t))), &stdout, &stdout)
		return stdout.String()
	}
	migrating := fixture.Case{
		ProfileConfig: "podNetwork: {keepsAddresses: true}",
		Networks:      `tenantNetworks: [{name: second, config: '{"name": "a", "type": "ovn-k8s-cni-overlay", "topology": "layer2", "subnets": "10.9.0.0/24"}'}]`,
	}
	findings := []string{
		"known only through the QEMU guest agent", "the nodes get no address on the OVN-Kubernetes network second",
		"may not reach the cluster's DNS", "L2 announcements drop the traffic",
	}
	before := check(migrating)
	require.NoError(t, cluster.CreateMissing(ctx,
		fixture.Patch(t, &corev1.ConfigMap{}, `metadata: {namespace: kube-system, name: cilium-config},
			data: {kube-proxy-replacement: "true", enable-l2-announcements: "true"}`),
		fixture.Patch(t, &apiextensionsv1.CustomResourceDefinition{}, `metadata: {name: egressips.k8s.ovn.org}, spec: {group: k8s.ovn.org, scope: Cluster,
			names: {kind: EgressIP, plural: egressips}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`)))
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		after := check(migrating)
		for _, finding := range findings {
			assert.Contains(t, after, finding)
		}
	}, time.Minute, time.Second)
	mended := check(fixture.Case{Worker: "dnsPolicy: Default", ProfileConfig: "loadBalancers: {externalTrafficPolicy: Cluster}"})
	for _, finding := range findings {
		require.NotContains(t, before+mended, finding)
	}
}
