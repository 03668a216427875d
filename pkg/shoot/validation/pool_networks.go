package validation

import (
	"slices"

	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// poolNetworks validates the networks that a pool joins beside the shoot's.
func (f *findings) poolNetworks(pool *shootpkg.Pool, shoot *shootpkg.Shoot, path *field.Path) {
	picks, path := pool.Picks(), shootnetworks.PoolsPath(path)
	if len(picks) == 0 || f.tooMany(path, len(shoot.Networks)+len(picks), MaxNetworks) {
		return
	}
	definitions := sets.New[string]()
	var ranges []netipx.IPRange
	for _, network := range shoot.Networks {
		definitions.Insert(network.Name)
		for _, static := range ipam.Pools([]v1alpha1.NetworkStatus{network}) {
			ranges = append(ranges, static.Addresses.Ranges()...)
		}
	}
	for i, picked := range picks {
		at, network := path.Index(i), shoot.PoolNetwork(picked.Name)
		isPicked := func(offered v1alpha1.ProfileNetwork) bool { return offered.Name == picked.Name }
		f.forbiddenIf(picked.Default, at.Child("default"), "all pools have the same node network; choose it in the InfrastructureConfig")
		switch {
		case definitions.Has(network.Name) && network.Name != "",
			picked.Name != "" && slices.ContainsFunc(shoot.Networks, func(joined v1alpha1.NetworkStatus) bool { return joined.ProfileNetwork == picked.Name }):
			f.add(field.Invalid(at.Child("name"), picked.Name, "the pool's VMs join this network already"))
		case network.Name != "":
			definitions.Insert(network.Name)
			network.Addressing = new(shootnetworks.GuestAddressing(network))
			ranges = f.addressing(shootnetworks.Attached{Attachment: network.Attachment, Path: at}, shoot.Networking, ranges)
		case slices.ContainsFunc(shoot.Profile.Config.Networks, isPicked):
			f.add(field.Invalid(at.Child("name"), picked.Name,
				"the Infrastructure has not taken this network up; reconcile the Shoot with the task deployInfrastructure"))
		default:
			f.notAmongOffered(at.Child("name"), picked.Name, shoot.Profile.Config)
		}
	}
}

func (f *findings) notAmongOffered(path *field.Path, name string, profile *v1alpha1.CloudProfileConfig) {
	f.add(field.Invalid(path, name, "is not a network of the CloudProfile, which offers: "+offeredNames(profile)))
}
