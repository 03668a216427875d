package pool_test

import (
	"cmp"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// Much of a WorkerConfig is KubeVirt's own types, so a newer kubevirt.io/api can add a field that nothing validates,
// or write an old one in another way and so roll every pool that has it. Each field is set alone here.
//
// Never change a line of the file. Add one for a new field once validation refuses or checks that.
func TestEveryFieldHasItsFixedHash(t *testing.T) {
	data, err := os.ReadFile("testdata/field-hashes.yaml")
	require.NoError(t, err)
	var fixed map[string]string
	require.NoError(t, yaml.UnmarshalStrict(data, &fixed))

	shoot, hashes := fixture.Case{}.Resolved(t), map[string]string{}
	pool := shoot.Pools[0]
	eachField(t, reflect.TypeFor[v1alpha1.WorkerConfig](), "", func(path string, config reflect.Value) {
		pool.Config = new(config.Interface().(v1alpha1.WorkerConfig))
		hashes[path], err = desiredpool.Hash(pool, nil)
		require.NoError(t, err)
	})
	require.Equal(t, fixture.YAML(t, fixed), fixture.YAML(t, hashes))
}

// eachField visits every field below a type, with a value of that type in which only the field is set.
func eachField(t *testing.T, of reflect.Type, path string, visit func(path string, value reflect.Value)) {
	value := reflect.New(of).Elem()
	switch kind := of.Kind(); {
	case of == reflect.TypeFor[resource.Quantity]():
		visit(path, reflect.ValueOf(resource.MustParse("2Gi")))
	case kind == reflect.Pointer:
		eachField(t, of.Elem(), path, func(path string, target reflect.Value) {
			pointer := reflect.New(of.Elem())
			pointer.Elem().Set(target)
			visit(path, pointer)
		})
	case kind == reflect.Slice:
		eachField(t, of.Elem(), path+"[]", func(path string, item reflect.Value) { visit(path, reflect.Append(value, item)) })
	case of == reflect.TypeFor[corev1.ResourceList]():
		visit(path, reflect.ValueOf(corev1.ResourceList{"example.com/a": resource.MustParse("2")}))
	case kind == reflect.Struct:
		visit(path+"{}", value)
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			eachField(t, field.Type, strings.Trim(path+"."+cmp.Or(name, field.Name), "."),
				func(path string, content reflect.Value) {
					filled := reflect.New(of).Elem()
					filled.FieldByIndex(field.Index).Set(content)
					visit(path, filled)
				})
		}
	case kind == reflect.Bool:
		visit(path+"=false", value)
		visit(path+"=true", reflect.ValueOf(true).Convert(of))
	case kind == reflect.String:
		visit(path, reflect.ValueOf("text").Convert(of))
	case value.CanInt(), value.CanUint():
		visit(path, reflect.ValueOf(2).Convert(of))
	default:
		t.Fatalf("%s is a %s, for which this test has no value", path, kind)
	}
}
