package controlplane

import (
	"context"
	"errors"
	"fmt"

	"github.com/gardener/gardener/pkg/chartrenderer"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/utils/chart"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
)

// chartValues is how the generic actuator carries input to a chart. Ours hold the builder's, under inputKey.
type chartValues = map[string]any

const inputKey = "input"

// objectChart passes typed objects off as the Helm chart that the generic actuator expects.
type objectChart struct {
	name  string
	build func(desiredcontrolplane.ControlPlane) ([]client.Object, error)
}

var _ chart.Interface = objectChart{}

// Apply is for a chart that is applied directly. The actuator puts all of ours into ManagedResources.
func (c objectChart) Apply(
	context.Context, gardenerkubernetes.ChartApplier, string, imagevectorutils.ImageVector, string, string, chartValues,
) error {
	return fmt.Errorf("cannot apply the chart %s outside a ManagedResource: %w", c.name, errors.ErrUnsupported)
}

// Delete is the counterpart of Apply.
func (c objectChart) Delete(context.Context, client.Client, string) error {
	return fmt.Errorf("cannot delete the chart %s outside a ManagedResource: %w", c.name, errors.ErrUnsupported)
}

// encoder is made once. Gardener's kubernetes.Serialize makes one per object, each under a new name that apimachinery keeps for ever.
var encoder = func() runtime.Encoder {
	scheme := runtime.NewScheme()
	schemeBuilder := runtime.NewSchemeBuilder(gardenerkubernetes.AddSeedSchemeToScheme, snapshotv1.AddToScheme)
	utilruntime.Must(schemeBuilder.AddToScheme(scheme))
	asYAML := json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, json.SerializerOptions{Yaml: true})
	return serializer.NewCodecFactory(scheme).EncoderForVersion(asYAML, schema.GroupVersions(scheme.PrioritizedVersionsAllGroups()))
}()

func (c objectChart) Render(
	_ chartrenderer.Interface, _ string, vector imagevectorutils.ImageVector,
	seedVersion, shootVersion string, values chartValues,
) (string, []byte, error) {
	input, ok := values[inputKey].(desiredcontrolplane.ControlPlane)
	if !ok {
		return "", nil, fmt.Errorf("the chart %s has got no input", c.name)
	}
	images, err := imagevectorutils.FindImages(vector, desiredcontrolplane.AllImages(),
		imagevectorutils.RuntimeVersion(seedVersion), imagevectorutils.TargetVersion(shootVersion))
	if err != nil {
		return "", nil, err
	}
	input.Images = map[string]string{}
	for name, image := range images {
		input.Images[name] = image.String()
	}
	objects, err := c.build(input)
	if err != nil {
		return "", nil, err
	}
	var manifests []byte
	for _, object := range objects {
		manifest, err := runtime.Encode(encoder, object)
		if err != nil {
			return "", nil, err
		}
		manifests = append(append(manifests, "---\n"...), manifest...)
	}
	return c.name, manifests, nil
}
