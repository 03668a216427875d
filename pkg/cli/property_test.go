package cli_test

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// words are the values at which rules and arithmetic are likely to turn.
var words = []string{
	"", "0", "-1", "1", "2Mi", "1Gi", "4Gi", "500m", "1e30", "9223372036854775807",
	"root-disk", "data", "a", "b", "virtio", "sata", "None", "Static", "DHCP", "SRIOV",
	"10.244.0.0/24", "10.244.0.10", "10.244.0.99", "::/0", "fd00::/64", "fd00::10",
	`{"type": "bridge"}`, "null", "standard", "ubuntu", "24.4.0", "https://example.com/a",
}

// arbitrary draws JSON in the shape of a Go type: mostly sparse, so that enough of it is valid to reach the builders.
func arbitrary(t *rapid.T, shape reflect.Type) any {
	switch {
	case shape == reflect.TypeFor[resource.Quantity](), shape.Kind() == reflect.String:
		return rapid.SampledFrom(words).Draw(t, "text")
	case shape.Kind() == reflect.Pointer:
		return arbitrary(t, shape.Elem())
	case shape.Kind() == reflect.Bool:
		return rapid.Bool().Draw(t, "flag")
	case shape.Kind() == reflect.Slice:
		return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) any {
			rapid.Bool().Draw(t, "")
			return arbitrary(t, shape.Elem())
		}), 0, 2).Draw(t, "list")
	case shape.Kind() == reflect.Map:
		return map[string]any{rapid.SampledFrom(words).Draw(t, "key"): arbitrary(t, shape.Elem())}
	case shape.Kind() == reflect.Struct:
		object := map[string]any{}
		for _, member := range reflect.VisibleFields(shape) {
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			if name != "" && name != "kind" && name != "apiVersion" && rapid.IntRange(0, 4).Draw(t, name) == 4 {
				object[name] = arbitrary(t, member.Type)
			}
		}
		return object
	}
	return rapid.SampledFrom([]int64{0, 1, 2, 4, 512, math.MaxInt32, math.MaxUint32, -1}).Draw(t, "number")
}

func fieldsOf[T any](t *rapid.T) string {
	data, err := json.Marshal(arbitrary(t, reflect.TypeFor[T]()))
	require.NoError(t, err)
	return string(data[1:len(data)-1]) + " "
}

func TestNoConfigPanics(t *testing.T) {
	for name, draw := range map[string]func(*rapid.T) fixture.Case{
		"worker": func(t *rapid.T) fixture.Case {
			return fixture.Case{Pool: "dataVolumes: [{name: data, size: 1Gi}]", Worker: fieldsOf[v1alpha1.WorkerConfig](t)}
		},
		"networks": func(t *rapid.T) fixture.Case { return fixture.Case{Networks: fieldsOf[v1alpha1.NetworksConfig](t)} },
		"network": func(t *rapid.T) fixture.Case {
			return fixture.Case{
				Networks: `tenantNetworks: [{name: a, config: '{"type": "a"}', ` + fieldsOf[v1alpha1.Attachment](t) + "}]",
			}
		},
		"control plane": func(t *rapid.T) fixture.Case {
			return fixture.Case{ControlPlane: fieldsOf[v1alpha1.ControlPlaneConfig](t)}
		},
		"profile": func(t *rapid.T) fixture.Case {
			return fixture.Case{ProfileConfig: fieldsOf[v1alpha1.CloudProfileConfig](t)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			accepted := 0
			fixture.Property(t, func(t *rapid.T) {
				input := manifests(t, draw(t))
				validated, rendered := run(input, "validate", "-f", "-"), run(input, "render", "-f", "-")
				require.NotEqual(t, cli.ExitUsage, validated.code, validated.stderr)
				require.Equal(t, validated.code, rendered.code, "what is valid must render: %s", rendered.stderr)
				if rendered.code == cli.ExitFine {
					accepted++
				}
			})
			require.Positive(t, accepted, "nothing reached the builders")
		})
	}
}
