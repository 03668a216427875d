// Package plan says what a change of a Shoot or its profile does to the nodes of each pool.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// What can happen to a pool.
const (
	ActionKeep   = "Keep"
	ActionRoll   = "Roll"
	ActionAdd    = "Add"
	ActionRemove = "Remove"
	ActionStop   = "Stop"
	ActionBroken = "Broken"
	// ActionRebalance moves some nodes to another zone, and ActionRollLater leaves a rollout to maintenance.
	ActionRebalance = "Rebalance"
	ActionRollLater = "RollLater"
)

// Pool is what happens to one pool. Its JSON form is part of the command's interface.
type Pool struct {
	Shoot   string   `json:"shoot"`
	Name    string   `json:"name"`
	Action  string   `json:"action"`
	Reasons []string `json:"reasons"`
	// NodesBefore and NodesAfter are the bounds within which the autoscaler keeps the pool.
	NodesBefore Bounds `json:"nodesBefore"`
	NodesAfter  Bounds `json:"nodesAfter"`
	// Surge is how many VMs a rollout needs beyond the maximum.
	Surge           int64    `json:"surge"`
	LostDataVolumes []string `json:"lostDataVolumes"`
	// StopsLater says that the shoot gets a new hibernation schedule, whatever the action.
	StopsLater bool `json:"stopsLater,omitempty"`
}

// Rolls reports whether nodes are replaced, now or later.
func (p Pool) Rolls() bool {
	return p.Action == ActionRoll || p.Action == ActionRebalance || p.Action == ActionRollLater
}

// Bounds are the least and the most nodes of a pool.
type Bounds struct {
	Minimum int32 `json:"minimum"`
	Maximum int32 `json:"maximum"`
}

func (b Bounds) String() string {
	if b.Minimum == b.Maximum {
		return fmt.Sprint(b.Minimum)
	}
	return fmt.Sprintf("%d-%d", b.Minimum, b.Maximum)
}

// Why puts the plan into one line.
func (p Pool) Why() string {
	parts := slices.Clone(p.Reasons)
	if len(parts) == 0 {
		parts = append(parts, "nothing that replaces machines changes")
	}
	if p.NodesBefore != p.NodesAfter {
		parts = append(parts, fmt.Sprintf("nodes go from %s to %s", p.NodesBefore, p.NodesAfter))
	} else if p.Action == ActionRoll {
		parts = append(parts, fmt.Sprintf("%s nodes", p.NodesBefore))
	}
	if p.Surge > 0 {
		parts = append(parts, fmt.Sprintf("needs room for %d more", p.Surge))
	}
	if len(p.LostDataVolumes) > 0 {
		parts = append(parts, "loses the data volumes "+strings.Join(p.LostDataVolumes, ", "))
	}
	return strings.Join(parts, "; ")
}

// Pools returns the plan of each pool. It takes nil for a Shoot that does not exist on one side.
func Pools(old, updated *Shoot) (plans []Pool, err error) {
	names := updated.poolNames()
	for _, name := range old.poolNames() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	stored := cmp.Or(updated, old).Stored
	for _, name := range names {
		p := Pool{
			Shoot: strings.TrimPrefix(stored.Namespace+"/"+stored.Name, "/"), Name: name,
			NodesBefore: old.nodes(name), NodesAfter: updated.nodes(name), LostDataVolumes: []string{},
		}
		if p.Action, p.Reasons, err = decide(old, updated, p); err != nil {
			return nil, err
		}
		p.Reasons = append([]string{}, p.Reasons...)
		if p.Action == ActionRoll || p.Action == ActionRollLater {
			pool := updated.pool(name)
			p.Surge = pool.Peak() - int64(pool.Maximum)
		}
		if old != nil && updated != nil && p.Action != ActionRemove && p.Action != ActionBroken && p.NodesAfter.Maximum > 0 {
			schedules := newSchedules(old, updated)
			p.Reasons, p.StopsLater = append(p.Reasons, schedules...), len(schedules) > 0
		}
		// Nodes go when they are replaced or stopped, and when their zone may have fewer than it had.
		if p.NodesBefore.Maximum > 0 && (p.Rolls() || p.StopsLater || p.Action != ActionBroken && shrinks(old, updated, name)) {
			for _, volume := range shootpkg.FindWorker(old.Stored, name).DataVolumes {
				p.LostDataVolumes = append(p.LostDataVolumes, volume.Name)
			}
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func decide(old, updated *Shoot, p Pool) (action string, reasons []string, err error) {
	switch {
	case !slices.Contains(old.poolNames(), p.Name):
		return ActionAdd, []string{"the pool is new"}, nil
	case !slices.Contains(updated.poolNames(), p.Name):
		return ActionRemove, []string{"the pool is gone"}, nil
	}
	if faults := breakage(old, updated, p.Name); len(faults) > 0 {
		return ActionBroken, faults, nil
	}
	switch hasNodes := p.NodesBefore.Maximum > 0; {
	case hasNodes && v1beta1helper.HibernationIsEnabled(updated.Stored):
		return ActionStop, []string{"the shoot hibernates"}, nil
	case hasNodes && p.NodesAfter.Maximum == 0:
		return ActionStop, []string{"its maximum is 0"}, nil
	case !hasNodes:
		return ActionKeep, []string{"it has no nodes to replace"}, nil
	}
	if reasons, err = rollReasons(old, updated, p.Name); len(reasons) > 0 {
		return ActionRoll, reasons, err
	}
	later := laterReasons(old, updated, p.Name)
	zones, zonesBefore := shootpkg.FindWorker(updated.Stored, p.Name).Zones, shootpkg.FindWorker(old.Stored, p.Name).Zones
	switch {
	case len(zones) > len(zonesBefore) && shrinks(old, updated, p.Name):
		return ActionRebalance, append([]string{"the new zone " + strings.Join(zones[len(zonesBefore):], ", ") +
			" takes a share of the nodes, which the others give up at once"}, later...), err
	case len(later) > 0:
		return ActionRollLater, later, err
	}
	return ActionKeep, nil, err
}

// breakage returns why a pool can no longer be built. Admission has passed the Shoot, so its profile is the cause.
func breakage(old, updated *Shoot, name string) (faults []string) {
	errs := validation.NewFindings(slices.Clone(updated.Errs), old.Errs)
	if updated.pool(name) == nil {
		errs = updated.Errs
	}
	pools := shootpkg.WorkersPath()
	own := pools.Index(slices.Index(updated.poolNames(), name)).String()
	for _, err := range errorclass.Shorten(errs) {
		if strings.HasPrefix(err.Field, own) || !strings.HasPrefix(err.Field, pools.String()+"[") {
			faults = append(faults, err.Error())
		}
	}
	pool := shootpkg.FindWorker(updated.Stored, name)
	for _, zone := range sets.List(sets.New(pool.Zones...).Intersection(old.offeredZones()).Difference(updated.offeredZones())) {
		faults = append(faults, "the profile drops the zone "+zone+", which a pool cannot leave")
	}
	return append(faults, DroppedVersions(old, updated, pool)...)
}

// DroppedVersions names the versions that a Shoot and one of its pools use, and that its profile no longer offers.
func DroppedVersions(old, updated *Shoot, pool gardencorev1beta1.Worker) (faults []string) {
	used := sets.New("Kubernetes " + updated.Stored.Spec.Kubernetes.Version)
	if pool.Kubernetes != nil && pool.Kubernetes.Version != nil {
		used.Insert("Kubernetes " + *pool.Kubernetes.Version)
	}
	if image := pool.Machine.Image; image != nil {
		used.Insert(image.Name + " " + ptr.Deref(image.Version, ""))
	}
	for _, version := range sets.List(used.Intersection(old.offeredVersions()).Difference(updated.offeredVersions())) {
		faults = append(faults, "the profile drops "+version+", which Gardener refuses while a Shoot uses it")
	}
	return faults
}

// shrinks reports whether a zone's share of the maximum falls, as it also does when a zone is added.
func shrinks(old, updated *Shoot, name string) bool {
	before, after := old.nodes(name).Maximum, updated.nodes(name).Maximum
	if after == 0 {
		return true
	}
	zones := int32(len(shootpkg.FindWorker(old.Stored, name).Zones))          //nolint:gosec // a Shoot cannot hold 2³¹ zones
	zonesAfter := int32(len(shootpkg.FindWorker(updated.Stored, name).Zones)) //nolint:gosec // as above
	for zone := range min(zones, zonesAfter) {
		had := extensionsworker.DistributeOverZones(zone, before, zones)
		if extensionsworker.DistributeOverZones(zone, after, zonesAfter) < had {
			return true
		}
	}
	return false
}
