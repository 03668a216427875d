// Package e2e tests the real programs in the local landscape.
package e2e

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
)

var land *landscape.Landscape

func TestMain(m *testing.M) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	flag.Parse()
	var err error
	if land, err = landscape.Start(ctx, landscape.Options{Release: *release}); err != nil {
		panic(err)
	}
	defer land.Close()
	land.CloseOnInterrupt()
	if err := land.AddProject(ctx, project); err != nil {
		panic(err)
	}
	m.Run()
}

const project = "garden-dev"

// patience bounds every wait. Its default is far above what any takes, also on a busy machine.
var patience time.Duration

func init() {
	flag.DurationVar(&patience, "patience", 9*time.Minute, "how long to wait before a test fails")
}

// isSlow leaves a test to `make test-all`.
func isSlow(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
}

func eventually(t *testing.T, check func(require.TestingT)) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { check(t) }, patience, time.Second)
}

// list returns a cluster's objects of one kind.
func list[L any, P interface {
	*L
	client.ObjectList
}](t require.TestingT, cluster client.Reader, options ...client.ListOption) P {
	objects := P(new(L))
	require.NoError(t, cluster.List(context.Background(), objects, options...))
	return objects
}

// get returns one object.
func get[T any, P interface {
	*T
	client.Object
}](t require.TestingT, cluster client.Reader, namespace, name string) P {
	object := P(new(T))
	require.NoError(t, cluster.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: name}, object))
	return object
}

// patch applies a merge patch, given as a YAML mapping without its outer braces.
func patch(t require.TestingT, cluster client.Writer, object client.Object, change string) {
	data, err := yaml.YAMLToJSON([]byte("{" + change + "}"))
	require.NoError(t, err)
	require.NoError(t, cluster.Patch(context.Background(), object, client.RawPatch(types.MergePatchType, data)))
}
