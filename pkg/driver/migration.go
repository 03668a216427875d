package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// migrationTime includes the wait in KubeVirt's queue, which lets a host start only two migrations at a time.
const migrationTime = 30 * time.Minute

// migrate moves a VM if it can. It returns the deadline of a migration that is under way, or why the VM must be
// replaced instead, or neither if there is nothing to do until the next event.
func (m *maintenance) migrate(ctx context.Context, session *session, machine *machinev1alpha1.Machine) (deadline time.Time, why string, err error) {
	// Both are read afresh, and in this order: KubeVirt unmarks the instance before it lets a migration succeed.
	migration, instance := &kubevirtv1.VirtualMachineInstanceMigration{}, &kubevirtv1.VirtualMachineInstance{}
	started, err := session.Get(ctx, machinebuilder.MigrationName(machine.Name), migration)
	if class := errorclass.Of(err); class == errorclass.Unauthorized || class == errorclass.NameClash {
		return deadline, err.Error(), nil
	} else if err != nil {
		return deadline, "", err
	}
	if !session.followsMigrations {
		session.followsMigrations = true
		m.wake()
	}
	if found, err := session.Get(ctx, machine.Name, instance); !found || !isEvacuating(instance) {
		return deadline, "", err
	}

	switch {
	case !started:
		return m.startMigration(ctx, session, machine, instance)
	case migration.DeletionTimestamp != nil:
		return deadline, "", nil
	case migration.Status.Phase == kubevirtv1.MigrationSucceeded, !metav1.IsControlledBy(migration, instance):
		return deadline, "", session.Delete(ctx, migration) // it is from an earlier drain
	case migration.Status.Phase == kubevirtv1.MigrationFailed:
		return deadline, "its live migration has failed", nil
	}
	deadline, _ = time.Parse(time.RFC3339, migration.Annotations[naming.AnnotationDeadline]) // without one, it is overdue
	if time.Now().After(deadline) {
		return time.Time{}, "its live migration has overrun its deadline", nil
	}
	return deadline, "", nil
}

func (m *maintenance) startMigration(ctx context.Context, session *session, machine *machinev1alpha1.Machine, instance *kubevirtv1.VirtualMachineInstance) (time.Time, string, error) {
	if state := instance.Status.MigrationState; state != nil && !state.Completed && !state.Failed {
		return time.Time{}, "", nil // somebody else's migration may yet do it
	}
	if !instance.IsMigratable() {
		why := "its VM is not migratable"
		for _, condition := range instance.Status.Conditions {
			if condition.Type == kubevirtv1.VirtualMachineInstanceIsMigratable {
				why += ": " + condition.Message
			}
		}
		return time.Time{}, why, nil
	}
	deadline := time.Now().Add(migrationTime)
	if err := session.Create(ctx, machinebuilder.Migration(instance, session.Owner, deadline)); errorclass.Of(err) == errorclass.Transient {
		return time.Time{}, "", err
	} else if err != nil {
		return time.Time{}, err.Error(), nil //nolint:nilerr // a lasting refusal is a reason to replace the machine
	}
	m.say(machine, "EvacuationMigrating", "Host %s is being drained; this machine's VM is migrated", instance.Status.EvacuationNodeName)
	return deadline, "", nil
}

// findEarlierMigrations asks once per session for those that began before a restart, or under other credentials.
func (m *maintenance) findEarlierMigrations(ctx context.Context, session *session) error {
	if session.askedForMigrations {
		return nil
	}
	specs, err := m.classSpecs(ctx)
	if err != nil {
		return err
	}
	var migrations kubevirtv1.VirtualMachineInstanceMigrationList
	if slices.ContainsFunc(specs, func(spec *v1alpha1.MachineProviderSpec) bool { return spec.HostMaintenance == v1alpha1.Migrate }) {
		if err := session.List(ctx, &migrations, nil); err != nil && errorclass.Of(err) != errorclass.Unauthorized {
			return err
		}
	}
	session.askedForMigrations = true
	session.followsMigrations = session.followsMigrations || len(migrations.Items) > 0
	return nil
}

// clearMigrations deletes the migrations that have served, and cancels those whose machine is being replaced.
func (m *maintenance) clearMigrations(ctx context.Context, session *session, marked []kubevirtv1.VirtualMachineInstance) error {
	if err := m.findEarlierMigrations(ctx, session); err != nil || !session.followsMigrations {
		return err
	}
	var migrations kubevirtv1.VirtualMachineInstanceMigrationList
	errs := []error{session.mirror.List(ctx, &migrations)}
	for _, migration := range migrations.Items {
		machine := &machinev1alpha1.Machine{}
		if migration.DeletionTimestamp != nil || m.seedClient.Get(ctx, client.ObjectKey{Namespace: m.Namespace, Name: migration.Spec.VMIName}, machine) != nil {
			continue
		}
		// A failed one stays while its VM is marked, as the record that it was tried.
		stillMarked := slices.ContainsFunc(marked, func(instance kubevirtv1.VirtualMachineInstance) bool { return instance.Name == machine.Name })
		served, abandoned := migration.IsFinal() && !stillMarked, !migration.IsFinal() && machine.DeletionTimestamp != nil
		if !served && !abandoned {
			continue
		}
		err := session.Delete(ctx, &migration)
		if err == nil && migration.Status.Phase == kubevirtv1.MigrationSucceeded {
			evacuations.WithLabelValues("migrated").Inc()
			m.say(machine, "EvacuationMigrated", "This machine's VM has moved to another host")
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
