package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// trial follows one pool's VM through the steps.
type trial struct {
	*Probe
	Result
	pool    *shootpkg.Pool
	machine desiredmachine.Machine
	// instance is as it was last seen, and since is when the step under way began.
	instance *kubevirtv1.VirtualMachineInstance
	since    time.Time
}

func newTrial(p *Probe, pool *shootpkg.Pool, started time.Time) *trial {
	zone, name := pool.Zones[0], naming.Name(p.shoot.Owner.TechnicalID, pool.Name)
	class := desiredpool.ProviderSpec(p.shoot, pool, zone)
	// The guest has nothing to save, and no driver would answer a drain of its host.
	class.VM.Template.Spec.TerminationGracePeriodSeconds = new(int64(0))
	class.VM.Template.Spec.EvictionStrategy = new(kubevirtv1.EvictionStrategyNone)
	return &trial{
		Probe: p, Result: Result{Pool: pool.Name, Zone: zone, VM: name, Steps: newSteps()}, pool: pool, since: started,
		machine: desiredmachine.Machine{Class: class, Namespace: p.shoot.Namespace, Name: name},
	}
}

func (t *trial) run(ctx context.Context) {
	if !t.fillDisks(ctx) {
		return
	}
	err := t.awaitInstance(ctx, func() bool { return hostOf(t.instance) != "" })
	if !t.conclude(ctx, Scheduling, "on host "+hostOf(t.instance), err) {
		return
	}
	if t.conclude(ctx, Boot, "", t.awaitInstance(ctx, func() bool { return t.instance.IsRunning() })) {
		t.followGuest(ctx)
	}
}

// hostOf also knows the host of an instance whose pod has not started, and which therefore has no NodeName yet.
func hostOf(instance *kubevirtv1.VirtualMachineInstance) string {
	host := instance.Status.NodeName
	for _, ofPod := range instance.Status.ActivePods {
		host = cmp.Or(host, ofPod)
	}
	return host
}

// fillDisks creates the VM. Its root disk is imported, or cloned from a DataSource or from an image that is imported first.
func (t *trial) fillDisks(ctx context.Context) bool {
	step := Clone
	switch cached := t.machine.Class.CachedImage; {
	case cached != nil:
		if !t.conclude(ctx, Import, "", t.await(ctx, t.StepTimeout, func() (progress, error) {
			return t.volumes(ctx, cached.Name)
		})) {
			return false
		}
	case t.pool.Image.DataSource != nil:
		t.record(Import, Skipped, 0, "the image is a DataSource")
	default:
		step = Import
		t.record(Clone, Skipped, 0, "the pool uses no cached image")
	}

	template := &kubevirtv1.VirtualMachineInstance{Spec: t.machine.VM().Spec.Template.Spec}
	userData := bootdata.ScriptUserData(t.machine.Class.UserDataFormat,
		script(t.URL, len(addressedLinks(template, t.machine.Class.Networks))))
	if err := t.scope.CreateMachine(context.WithoutCancel(ctx), t.machine, t.machine.Class.Networks, userData); err != nil {
		return t.conclude(ctx, Scheduling, "", err)
	}
	return t.conclude(ctx, step, "", t.await(ctx, t.StepTimeout, func() (progress, error) {
		vm, err := t.vm(ctx)
		if err != nil {
			return progress{}, err
		}
		disks, err := t.volumes(ctx, vmstatus.VolumeNames(vm)...)
		disks.stalls = vmstatus.Stalls(vm, disks.stalls)
		return disks, err
	}))
}

// followGuest concludes the steps inside the guest. It reports them all at once, with its own times.
func (t *trial) followGuest(ctx context.Context) {
	err := t.await(ctx, t.GuestTimeout, func() (progress, error) {
		seen, err := t.instanceProgress(ctx)
		if t.instance.Status.GuestOSInfo.ID == simulatedGuestOS {
			return seen, errSimulated
		}
		seen.isDone = reportOf(t.instance) != nil
		return seen, err
	})
	if errors.Is(err, errTimeout) {
		err = silence(t.instance, t.pool.Image, t.GuestTimeout)
	}
	if err != nil {
		t.conclude(ctx, UserData, "", err)
		return
	}
	report := reportOf(t.instance)
	last := report.finished[UserData]
	t.record(UserData, Passed, time.Since(t.since)-(report.finished[URL]-last), "")

	// judge reports whether the trial goes on.
	judge := func(step StepName, message string, err error) bool {
		took := report.finished[step] - last
		if last = report.finished[step]; err != nil {
			t.record(step, Failed, took, err.Error())
		} else {
			t.record(step, Passed, took, message)
		}
		return err == nil
	}
	static, err := t.scope.StaticAddresses(context.WithoutCancel(ctx))
	message, verdict := report.judgeAddresses(t.instance, t.machine.Class.Networks, static)
	if !judge(Address, message, cmp.Or(err, verdict)) {
		return
	}
	if name := nameToResolve(t.URL); name == "" {
		t.record(DNS, Skipped, 0, "it takes a --url with a host name")
	} else if message, err := report.judgeDNS(name); !judge(DNS, message, err) {
		return
	}
	if t.URL == nil {
		t.record(URL, Skipped, 0, "it takes a --url")
		return
	}
	message, err = report.judgeURL(t.URL)
	judge(URL, message, err)
}

// conclude records the end of a step, and reports whether the trial goes on.
func (t *trial) conclude(ctx context.Context, step StepName, message string, err error) bool {
	took := time.Since(t.since)
	if t.since = time.Now(); ctx.Err() != nil {
		return false
	} else if err == nil {
		t.record(step, Passed, took, message)
		return true
	}
	// On storage that waits for its first consumer, a VM needs its host before its disks.
	if stall, is := errors.AsType[stallError](err); is {
		switch stall.Kind {
		case vmstatus.Unschedulable, vmstatus.OverQuota:
			step = Scheduling
		case vmstatus.NeverRuns:
			if step = Boot; len(t.unread) > 0 {
				err = fmt.Errorf("%w. These credentials may not read the networks %s, so have someone confirm that they exist",
					err, strings.Join(t.unread, ", "))
			}
		}
	}
	t.record(step, Failed, took, err.Error())
	return false
}

func (t *trial) record(step StepName, outcome Outcome, took time.Duration, message string) {
	t.Progress(t.Pool, t.set(step, outcome, took, message))
}
