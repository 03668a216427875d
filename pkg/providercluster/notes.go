package providercluster

import (
	"context"
	"errors"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Note is what the driver tells the provider cluster's operator about a machine, who cannot see its Machine. It is a Lease.
type Note struct {
	Text string
	// Cause names what an evacuation waits for.
	Cause string
}

// The topics of notes. A machine has at most one note on each.
const (
	TopicEvacuation = "evacuation"
	TopicStartup    = "startup"
	TopicStray      = "stray"
)

func noteOf(lease metav1.Object) Note {
	return Note{lease.GetAnnotations()[naming.AnnotationNote], lease.GetAnnotations()[naming.AnnotationCause]}
}

// Notes returns those on a topic in a namespace, or with "" in all, by their machines.
func (c *Client) Notes(ctx context.Context, namespace, topic string) (map[client.ObjectKey]Note, error) {
	options, notes := Owned(namespace), map[client.ObjectKey]Note{}
	client.MatchingLabels{naming.LabelNote: topic}.ApplyToList(&options)
	return notes, Each(ctx, c, leases.metadataList(), options, func(lease *metav1.PartialObjectMetadata) {
		notes[client.ObjectKey{Namespace: lease.Namespace, Name: lease.Labels[naming.LabelMachine]}] = noteOf(lease)
	})
}

// NoteWriter keeps a shoot's notes on one topic. It makes requests only for those that change.
type NoteWriter struct {
	Topic string
	// written holds the Leases by machine. It is nil until they have been listed, and after an error.
	written map[string]*coordinationv1.Lease
}

// Set makes the shoot's notes those given, by machine.
func (w *NoteWriter) Set(ctx context.Context, scope *Scope, notes map[string]Note) error {
	if w.written == nil {
		var present coordinationv1.LeaseList
		if err := scope.List(ctx, &present, map[string]string{naming.LabelNote: w.Topic}); err != nil {
			return err
		}
		w.written = map[string]*coordinationv1.Lease{}
		for i, lease := range present.Items {
			w.written[lease.Labels[naming.LabelMachine]] = &present.Items[i]
		}
	}
	ctx = WithReason(ctx, "it tells the provider cluster's operator what a machine waits for")
	var errs []error
	for machine, lease := range w.written {
		if _, isWanted := notes[machine]; !isWanted {
			errs = append(errs, scope.Delete(ctx, lease))
			delete(w.written, machine)
		}
	}
	for machine, note := range notes {
		note.Text = bounded.Text(note.Text, bounded.MaxMessageBytes)
		if present := w.written[machine]; present != nil && noteOf(present) == note {
			continue
		}
		wanted := &coordinationv1.Lease{ObjectMeta: naming.ObjectMeta(naming.Name(machine, w.Topic), scope.Namespace(), scope.Owner,
			map[string]string{naming.LabelNote: w.Topic, naming.LabelMachine: machine})}
		wanted.Annotations = map[string]string{naming.AnnotationNote: note.Text, naming.AnnotationCause: note.Cause}
		var err error
		w.written[machine], err = Ensure(ctx, scope, wanted, func(existing *coordinationv1.Lease) { existing.Annotations = wanted.Annotations })
		errs = append(errs, err)
	}
	err := errors.Join(errs...)
	if err != nil {
		w.written = nil
	}
	if errorclass.Of(err) == errorclass.Unauthorized { // the health check reports an outdated Role, and no node depends on a note
		return nil
	}
	return err
}
