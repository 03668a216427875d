package tenant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
)

// ProfilesAmong returns those that the team's policy is made from. A team without such a record gets all CloudProfiles, and no
// project's own.
func (t *Team) ProfilesAmong(given Profiles) (Profiles, error) {
	var recorded string
	if t.policy != nil {
		recorded = t.policy.Annotations[naming.AnnotationProfiles]
	}
	names := strings.Split(recorded, ",")
	if recorded == "" {
		names = slices.DeleteFunc(slices.Collect(maps.Keys(given)), func(name string) bool { return strings.Contains(name, "/") })
	}
	if len(names) == 0 {
		return nil, errors.New("no CloudProfile is among the files")
	}
	own := Profiles{}
	for _, name := range names {
		profile, found := given[name]
		if !found {
			return nil, fmt.Errorf("its profile %s is not among the files; pass it too, or give the team others with `tenant sync %s`", name, t.Name)
		}
		own[name] = profile
	}
	return own, nil
}

// Sync returns the team as these profiles call for, with the grants and the quota that it has, and notes for the operator.
// What its policy allows and its shoots still use stays allowed, so that they can replace their nodes.
func (t *Team) Sync(
	ctx context.Context, api *providercluster.Client, profiles Profiles, regions []string,
) (synced Tenant, notes []string, err error) {
	synced = Tenant{Namespace: t.Name, Grants: t.Grants, Subjects: t.subjects, Profiles: profiles, Regions: regions}
	if synced.Quota, err = completeQuota(ctx, api, t, synced.Profiles); err != nil {
		return synced, nil, err
	}
	inUse, err := t.use(ctx, api)
	if err != nil {
		return synced, nil, err
	}
	synced.AlsoAllowed = t.stillNeeded(inUse, synced.Limits())
	hasOwnNetworks := inUse.hasTenantNetworks
	for entry := range inUse.needs.Difference(synced.Limits()) {
		switch {
		case entry.List == grants.VMAnnotations: // most are KubeVirt's and ours
		case entry.List == grants.LoadBalancerAnnotations, entry.List == grants.LoadBalancerClasses: // a Service keeps those
		case (entry.List == grants.Networks || entry.List == grants.BindingPlugins) && slices.Contains(t.Grants, GrantNetworks):
			hasOwnNetworks = true
		default:
			notes = append(notes, fmt.Sprintf("its shoots use %s, which is not among its profiles' %s; they keep their nodes, and "+
				"get no such node or disk again until a profile offers it", entry.Value, entry.List))
		}
	}
	slices.Sort(notes)
	if t.roleWritesNetworks && hasOwnNetworks {
		notes = append(notes, "it gets the grant networks, as its shoots have networks of their own; with that, it can harm other teams")
	} else if t.roleWritesNetworks {
		synced.Grants = slices.DeleteFunc(slices.Clone(t.Grants), func(grant string) bool { return grant == GrantNetworks })
	}
	return synced, notes, nil
}

// use is what a team's shoots have in its namespace.
type use struct {
	needs             grants.Limits
	addresses         []netip.Addr
	hasTenantNetworks bool
}

func (t *Team) use(ctx context.Context, api *providercluster.Client) (use, error) {
	u, owned := use{needs: grants.Limits{}}, providercluster.Owned(t.Name)
	err := errors.Join(
		providercluster.Each(ctx, api, &kubevirtv1.VirtualMachineList{}, owned, func(vm *kubevirtv1.VirtualMachine) {
			maps.Copy(u.needs, grants.NeedsOf(vm))
			u.addresses = append(u.addresses, naming.LabelledAddresses(vm)...)
		}),
		providercluster.Each(ctx, api, &cdiv1beta1.DataVolumeList{}, owned, func(disk *cdiv1beta1.DataVolume) {
			maps.Copy(u.needs, grants.DiskNeeds(disk.Spec))
		}),
		providercluster.Each(ctx, api, &corev1.ServiceList{}, owned, func(service *corev1.Service) {
			maps.Copy(u.needs, grants.ServiceNeeds(service))
		}),
		providercluster.Each(ctx, api, &multusv1.NetworkAttachmentDefinitionList{}, owned, func(*multusv1.NetworkAttachmentDefinition) {
			u.hasTenantNetworks = true
		}))
	return u, err
}

// stillNeeded returns the entries of the team's policy that are no longer offered, and still in use.
func (t *Team) stillNeeded(inUse use, offered grants.Limits) grants.Limits {
	if t.policy == nil {
		return nil
	}
	dropped := grants.LimitsIn(t.policy).Difference(offered)
	kept := dropped.Intersection(inUse.needs)
	keepsNetwork := slices.ContainsFunc(kept.UnsortedList(), func(entry grants.Entry) bool { return entry.List == grants.Networks })
	for entry := range dropped {
		subnet, _ := netip.ParsePrefix(entry.Value)
		if entry.List == grants.NodeRanges && (keepsNetwork || subnet.Bits() > 0 && slices.ContainsFunc(inUse.addresses, subnet.Contains)) {
			kept.Insert(entry)
		}
	}
	return kept
}
