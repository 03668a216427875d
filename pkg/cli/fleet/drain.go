package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/evacuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// The states of a VM in a drain.
const (
	StateWaiting  = "Waiting"
	StateMigrated = "Migrated"
	StateGone     = "Gone"
	// StateStays and StateLeaves are those after a drain is called off.
	StateStays  = "Stays"
	StateLeaves = "Leaves"
)

// Progress is how far one VM has got.
type Progress struct {
	Identity
	Pool  string `json:"pool,omitempty"`
	Name  string `json:"name"`
	Host  string `json:"host"`
	State string `json:"state"`
	// WaitsFor is one of the causes in the metric evacuations_waiting.
	WaitsFor string `json:"waitsFor,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// ErrCalledOff ends a drain whose host somebody has uncordoned.
var ErrCalledOff = errors.New("the drain is called off, as a host takes pods again")

// Drain gets the shoots' VMs off hosts. It leaves other pods alone, of whose data it knows nothing.
type Drain struct {
	API   *providercluster.Client
	Hosts []string
	// Force lets nodes go that would wait for a successor.
	Force bool

	// last holds what was last reported of each VM that is still on one of the hosts.
	last map[client.ObjectKey]Progress
}

func (d *Drain) hosts(ctx context.Context) (hosts []*corev1.Node, _ error) {
	for _, name := range d.Hosts {
		host := &corev1.Node{}
		if found, err := d.API.Read(ctx, client.ObjectKey{Name: name}, host); !found {
			return nil, cmp.Or(err, fmt.Errorf("the provider cluster has no host %s", name))
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

// Cordon changes no host if one of them is unknown.
func (d *Drain) Cordon(ctx context.Context, unschedulable bool) error {
	hosts, err := d.hosts(ctx)
	for _, host := range hosts {
		err = errors.Join(err, d.API.Cordon(ctx, host, unschedulable))
	}
	return err
}

// guest is a shoot's VM with a pod on one of the hosts. Its instance is empty if that has gone already.
type guest struct {
	pod      *corev1.Pod
	instance *kubevirtv1.VirtualMachineInstance
	note     providercluster.Note
}

func (g guest) key() client.ObjectKey {
	return client.ObjectKey{Namespace: g.pod.Namespace, Name: g.pod.Labels[naming.LabelMachine]}
}

func (g guest) progress(state, reason string) Progress {
	return Progress{
		Identity: identityOf(g.pod), Pool: g.pod.Labels[naming.LabelPool], Name: g.key().Name, Host: g.pod.Spec.NodeName,
		State: state, Reason: reason,
	}
}

func (d *Drain) guests(ctx context.Context) (guests []guest, _ error) {
	notes, err := d.API.Notes(ctx, "", providercluster.TopicEvacuation)
	strays, straysErr := d.API.Notes(ctx, "", providercluster.TopicStray)
	errs := []error{err, straysErr}
	for _, host := range sets.List(sets.New(d.Hosts...)) {
		options := providercluster.Owned("", naming.LabelMachine)
		client.MatchingLabels{kubevirtv1.AppLabel: naming.AppLauncher}.ApplyToList(&options)
		options.FieldSelector = fields.AndSelectors(capacity.UnfinishedPods(), fields.OneTermEqualSelector("spec.nodeName", host))
		errs = append(errs, providercluster.Each(ctx, d.API, &corev1.PodList{}, options, func(pod *corev1.Pod) {
			guests = append(guests, guest{pod: pod, instance: &kubevirtv1.VirtualMachineInstance{}})
		}))
	}
	for i, guest := range guests {
		_, err := d.API.Read(ctx, guest.key(), guest.instance)
		guests[i].note, errs = cmp.Or(notes[guest.key()], strays[guest.key()]), append(errs, err)
	}
	return guests, errors.Join(errs...)
}

// Step evicts what is not on its way yet, and returns what has changed since the last step, and how many VMs remain.
func (d *Drain) Step(ctx context.Context, now time.Time) (news []Progress, remaining int, _ error) {
	hosts, err := d.hosts(ctx)
	if slices.ContainsFunc(hosts, func(host *corev1.Node) bool { return !host.Spec.Unschedulable }) {
		return nil, len(d.last), ErrCalledOff
	}
	guests, guestsErr := d.guests(ctx)
	if err := cmp.Or(err, guestsErr); err != nil {
		return nil, len(d.last), err
	}
	present := map[client.ObjectKey]Progress{}
	var errs []error
	for _, guest := range guests {
		if guest.instance.Status.EvacuationNodeName == "" && guest.pod.DeletionTimestamp == nil {
			errs = append(errs, d.API.Evict(ctx, guest.pod))
		}
		if d.Force && evacuation.Cause(guest.note.Cause).CanBeForced() && guest.instance.Name != "" {
			errs = append(errs, d.API.ForceEvacuation(ctx, guest.instance, true))
		}
		if present[guest.key()] = guest.waiting(now); present[guest.key()] != d.last[guest.key()] {
			news = append(news, present[guest.key()])
		}
	}
	for key, before := range d.last {
		if _, isPresent := present[key]; isPresent {
			continue
		}
		instance := &kubevirtv1.VirtualMachineInstance{}
		if _, err := d.API.Read(ctx, key, instance); err != nil {
			present[key], errs = before, append(errs, err)
			continue
		}
		before.State, before.WaitsFor, before.Reason = StateGone, "", ""
		if instance.IsRunning() && instance.Status.MigrationState != nil && instance.DeletionTimestamp == nil {
			before.State, before.Reason = StateMigrated, "it runs on host "+instance.Status.NodeName
		}
		news = append(news, before)
	}
	d.last = present
	slices.SortFunc(news, func(a, b Progress) int { return cmp.Or(a.compare(b.Identity), cmp.Compare(a.Name, b.Name)) })
	return news, len(present), errors.Join(errs...)
}

func (g guest) waiting(now time.Time) Progress {
	switch lost := vmstatus.LostHost(g.instance, now); {
	case lost != nil:
		return g.progress(StateWaiting, lost.Error())
	case g.pod.DeletionTimestamp != nil, g.instance.DeletionTimestamp != nil:
		return g.progress(StateWaiting, "its guest is shutting down")
	case g.note.Text != "":
		progress := g.progress(StateWaiting, g.note.Text)
		progress.WaitsFor = g.note.Cause
		return progress
	case !g.instance.IsRunning():
		return g.progress(StateWaiting, "it has not started yet, and KubeVirt evicts it only once it runs")
	}
	return g.progress(StateWaiting, "its shoot's machine-controller-manager has not answered yet")
}

// Cancel takes KubeVirt's mark off the VMs on the hosts, and says what becomes of each that had one.
func (d *Drain) Cancel(ctx context.Context) (outcomes []Progress, _ error) {
	guests, err := d.guests(ctx)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, guest := range guests {
		if guest.instance.Status.EvacuationNodeName == "" {
			continue
		}
		if guest.instance.DeletionTimestamp != nil || guest.note.Cause == string(evacuation.ForNodeDrain) {
			outcomes = append(outcomes, guest.progress(StateLeaves, "its Machine is deleted already"))
			continue
		}
		err := cmp.Or(d.API.CancelEvacuation(ctx, guest.instance), d.API.ForceEvacuation(ctx, guest.instance, false))
		if errs = append(errs, err); err == nil {
			outcomes = append(outcomes, guest.progress(StateStays, ""))
		}
	}
	return outcomes, errors.Join(errs...)
}
