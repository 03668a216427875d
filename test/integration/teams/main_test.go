// Package teams tries what a team's credentials can do in a provider cluster, and what the operator's commands do to a team.
package teams

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

// cluster is a real API server with the stand-in for KubeVirt.
var cluster *kubevirtcluster.Cluster

func TestMain(m *testing.M) {
	kubevirtcluster.RunTests(m.Run, &cluster)
}

// run runs the command line, and returns its output, its notes and its exit code.
func run(t *testing.T, stdin string, args ...string) (stdout, stderr string, code int) {
	var out, notes strings.Builder
	code = cli.Run(t.Context(), args, strings.NewReader(stdin), &out, &notes)
	return out.String(), notes.String(), code
}

// operate runs a command that must succeed, with the operator's kubeconfig.
func operate(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	stdout, stderr, code := run(t, stdin, append(args, "--kubeconfig", cluster.Kubeconfig)...)
	require.Zero(t, code, stdout+stderr)
	return stdout
}

func apply(t *testing.T, manifests string) {
	t.Helper()
	_, err := cluster.Kubectl(t.Context(), []byte(manifests), "apply", "--validate=false", "-f", "-")
	require.NoError(t, err)
	require.NoError(t, cluster.AwaitPolicies(t.Context()))
}

// team has the token that `tenant kubeconfig` issues.
type team struct {
	client.Client
	name, manifests, kubeconfig string
}

// addTeam does what the manual says.
func addTeam(t *testing.T, name string, c fixture.Case, flags ...string) team {
	manifests, stderr, code := run(t, fixture.YAML(t, c.Profile(t)), append([]string{"tenant", name, "-f", "-"}, flags...)...)
	require.Zero(t, code, stderr)
	apply(t, manifests)
	added := login(t, name)
	added.manifests = manifests
	return added
}

func login(t *testing.T, name string) team {
	kubeconfig := operate(t, "", "tenant", "kubeconfig", name)
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	require.NoError(t, err)
	config.QPS = -1
	api, err := client.New(config, client.Options{Scheme: kubevirtcluster.Scheme})
	require.NoError(t, err)
	var quotas corev1.ResourceQuotaList
	eventually(t, func(t require.TestingT) { // until a quota is counted, it refuses all
		require.NoError(t, api.List(context.Background(), &quotas, client.InNamespace(name)))
		for _, quota := range quotas.Items {
			require.Len(t, quota.Status.Used, len(quota.Spec.Hard))
		}
	})
	return team{Client: api, name: name, kubeconfig: kubeconfig}
}

func eventually(t *testing.T, check func(require.TestingT)) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { check(t) }, 3*time.Minute, 200*time.Millisecond)
}

// object reads a YAML mapping without its outer braces, and makes it one of the fixture's shoot in a namespace.
func object(t require.TestingT, namespace, fields string) *unstructured.Unstructured {
	read := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte("{"+fields+"}"), read))
	read.SetNamespace(namespace)
	read.SetName(cmp.Or(read.GetName(), "tried"))
	read.SetLabels(naming.OwnerLabels(fixture.Owner, read.GetLabels()))
	return read
}

// machineOf returns a machine of the case's first pool.
func machineOf(t require.TestingT, c fixture.Case, namespace, name string) desiredmachine.Machine {
	return desiredmachine.Machine{Class: c.Zone(t).Spec, Namespace: namespace, Name: name}
}
