package shoot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"

	jsonpatch "github.com/evanphx/json-patch/v5"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// DefaultShoot fills in what this provider knows better than a Shoot's author: the range of the nodes, and the routes
// that pods need without an overlay. old is nil for a new Shoot. What it cannot read, it leaves for validation to report.
func DefaultShoot(shoot, old *gardencorev1beta1.Shoot, profile Profile) {
	networking := shoot.Spec.Networking
	if networking == nil || v1beta1helper.IsWorkerless(shoot) {
		return
	}
	profile = profile.In(shoot.Spec.Region)
	before := ptr.Deref(old, gardencorev1beta1.Shoot{}).Spec.Networking
	config, _ := decode.Config[v1alpha1.InfrastructureConfig](shoot.Spec.Provider.InfrastructureConfig, nil)
	nodeNetwork := shootnetworks.NodeAttachment(config, profile.Config.Networks)

	networking.Nodes = cmp.Or(networking.Nodes, ptr.Deref(before, gardencorev1beta1.Networking{}).Nodes, nodeRange(nodeNetwork, profile))
	// A shoot that has run without pod routes gets them from elsewhere, and its CNI must not change unasked.
	if nodeNetwork != nil && shootnetworks.PodRoutingOf(networking) == shootnetworks.CloudRoutes &&
		shootnetworks.PodRoutingOf(before) != shootnetworks.CloudRoutes {
		createPodRoutes(networking)
	}
}

// nodeRange returns nil where only a DHCP server knows it.
func nodeRange(nodeNetwork *v1alpha1.Attachment, profile Profile) *string {
	known := ptr.Deref(profile.Config.PodNetwork, v1alpha1.PodNetwork{}).CIDR
	if nodeNetwork != nil {
		known = nodeNetwork.EffectiveAddressing().Subnet
	}
	if prefix, err := netip.ParsePrefix(known); err == nil {
		return new(prefix.Masked().String())
	}
	return nil
}

// createPodRoutes patches the networking extension's config, so that it keeps every field of that extension's version.
func createPodRoutes(networking *gardencorev1beta1.Networking) {
	config, _ := json.Marshal(metav1.TypeMeta{
		APIVersion: fmt.Sprintf("%s.networking.extensions.gardener.cloud/v1alpha1", *networking.Type), Kind: "NetworkConfig",
	})
	if given := networking.ProviderConfig; given != nil {
		config = given.Raw
	}
	if patched, err := jsonpatch.MergePatch(config, []byte(`{"overlay": {"enabled": false, "createPodRoutes": true}}`)); err == nil {
		networking.ProviderConfig = &runtime.RawExtension{Raw: patched}
	}
}
