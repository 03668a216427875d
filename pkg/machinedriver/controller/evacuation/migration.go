package evacuation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// migrationTime includes the wait in KubeVirt's queue, which lets a host start only two migrations at a time.
const migrationTime = 30 * time.Minute

// migrationWatch reports whether to watch migrations. That needs an optional grant, so it starts only once there is one.
type migrationWatch struct {
	// listedBy is the connection that has looked for migrations from before a restart, or under other credentials.
	listedBy *drivermanager.Connection
	enabled  bool
}

// migrate decides on a VM that may be migrated, and starts or deletes its migration.
// The decision is empty if the VM need no longer leave its host.
func (r *reconciler) migrate(
	ctx context.Context, connection *drivermanager.Connection, machine *machinev1alpha1.Machine,
) (Decision, error) {
	// Both are read from the server, and in this order: KubeVirt unmarks the instance before it lets a migration succeed.
	migration, instance := &kubevirtv1.VirtualMachineInstanceMigration{}, &kubevirtv1.VirtualMachineInstance{}
	found, err := connection.Get(ctx, desiredmachine.MigrationName(machine.Name), migration)
	switch class := errorclass.Of(err); {
	case class == errorclass.Unauthorized, class == errorclass.NameClash:
		return r.refused(machine, err), nil
	case err != nil:
		return Decision{}, err
	case !found:
		migration = nil
	}
	if !r.migrations.enabled {
		r.migrations.enabled = true
		r.Trigger()
	}
	if found, err := connection.Get(ctx, machine.Name, instance); !found || !isMarked(instance) {
		return Decision{}, err
	}

	decision := Decide(Policy{}, instance, migration, r.now())
	switch decision.Action {
	case DeleteMigration:
		return decision, connection.Delete(ctx, migration)
	case Migrate:
		if err := connection.Create(ctx, desiredmachine.Migration(instance, connection.Owner, r.now().Add(migrationTime))); err != nil {
			return r.refused(machine, err), nil
		}
		delete(r.refusals, machine.Name)
		r.event(machine, "EvacuationMigrating", "Host %s is being drained; this machine's VM is migrated",
			instance.Status.EvacuationNodeName)
	}
	return decision, nil
}

// refusal is a run of errors in starting a migration.
type refusal struct {
	since time.Time
	// forbiddenSince is the start of the last errors, if all of those are a lack of permission.
	forbiddenSince time.Time
}

// add reports whether to give up. A migration is tried again for as long as it may take: the credentials may be renewed, or
// somebody else's migration may end. Only the lack of the optional grant is taken as meant after a minute.
func (r *refusal) add(class errorclass.Class, now time.Time) bool {
	r.since = cmp.Or(r.since, now)
	if class != errorclass.Unauthorized {
		r.forbiddenSince = time.Time{}
		return now.Sub(r.since) > migrationTime
	}
	r.forbiddenSince = cmp.Or(r.forbiddenSince, now)
	return now.Sub(r.forbiddenSince) > time.Minute
}

func (r *reconciler) refused(machine *machinev1alpha1.Machine, err error) Decision {
	errs := r.refusals[machine.Name]
	givesUp := errs.add(errorclass.Of(err), r.now())
	if r.refusals[machine.Name] = errs; givesUp {
		return Decision{Action: Replace, Reason: err.Error()}
	}
	return Decision{Action: Wait, Cause: ForMigration, Reason: "its migration is tried again: " + err.Error()}
}

// findEarlierMigrations lists once per connection.
func (r *reconciler) findEarlierMigrations(ctx context.Context, connection *drivermanager.Connection) error {
	if r.migrations.listedBy == connection {
		return nil
	}
	r.migrations = migrationWatch{}
	specs, err := r.ClassSpecs(ctx)
	if err != nil {
		return err
	}
	var migrations kubevirtv1.VirtualMachineInstanceMigrationList
	if slices.ContainsFunc(specs, func(spec *v1alpha1.MachineProviderSpec) bool {
		return spec.HostMaintenance == v1alpha1.Auto || spec.HostMaintenance == v1alpha1.Migrate
	}) {
		if err := connection.List(ctx, &migrations, nil); err != nil && errorclass.Of(err) != errorclass.Unauthorized {
			return err
		}
	}
	r.migrations = migrationWatch{listedBy: connection, enabled: len(migrations.Items) > 0}
	return nil
}

// clearMigrations deletes the migrations that have ended, and cancels those whose machine is being replaced.
func (r *reconciler) clearMigrations(
	ctx context.Context, connection *drivermanager.Connection, leavers map[string]*leaver,
) error {
	if err := r.findEarlierMigrations(ctx, connection); err != nil || !r.migrations.enabled {
		return err
	}
	var migrations kubevirtv1.VirtualMachineInstanceMigrationList
	errs := []error{connection.Cache.List(ctx, &migrations)}
	for _, migration := range migrations.Items {
		machine, _ := r.Machine(ctx, migration.Spec.VMIName) // without a Machine, it goes with its instance
		if migration.DeletionTimestamp != nil || machine == nil {
			continue
		}
		// A failed one stays while its VM is marked, as the record that it was tried.
		stillMarked := leavers[machine.Name] != nil
		var reason string
		switch {
		case migration.IsFinal() && !stillMarked:
			reason = "the migration has ended as " + string(migration.Status.Phase)
		case !migration.IsFinal() && machine.DeletionTimestamp != nil:
			reason = "its machine is being replaced"
		case !stillMarked && isQueued(&migration) && r.isCalledOff(ctx, connection, machine.Name):
			reason = "the drain is called off"
		default:
			continue
		}
		err := connection.Delete(providercluster.WithReason(ctx, reason), &migration)
		if err == nil && migration.Status.Phase == kubevirtv1.MigrationSucceeded {
			evacuations.WithLabelValues("migrated").Inc()
			r.event(machine, "EvacuationMigrated", "This machine's VM has moved to another host")
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// isCalledOff tells a VM that has lost its mark where it was from one that has lost it by moving.
func (r *reconciler) isCalledOff(ctx context.Context, connection *drivermanager.Connection, name string) bool {
	instance := &kubevirtv1.VirtualMachineInstance{}
	found, _ := connection.Get(ctx, name, instance)
	state := instance.Status.MigrationState
	return found && !isMarked(instance) && (state == nil || state.EndTimestamp != nil && r.now().Sub(state.EndTimestamp.Time) > time.Minute)
}
