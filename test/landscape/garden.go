package landscape

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// AddProject creates the Project of a namespace named garden-<project>, if it is missing.
func (l *Landscape) AddProject(ctx context.Context, namespace string) error {
	name := strings.TrimPrefix(namespace, gardenerutils.ProjectNamespacePrefix)
	return l.Garden.CreateMissing(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace, Labels: map[string]string{
			v1beta1constants.GardenRole: v1beta1constants.GardenRoleProject, v1beta1constants.ProjectName: name,
		}}},
		&gardencorev1beta1.Project{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: gardencorev1beta1.ProjectSpec{Namespace: &namespace},
		},
	)
}

// Bindings returns bindings of both kinds to the Secret of the same name.
//
//nolint:staticcheck // shoots before Kubernetes 1.34 may still use a SecretBinding
func Bindings(namespace, name string) (*securityv1alpha1.CredentialsBinding, *gardencorev1beta1.SecretBinding) {
	objectMeta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	credentialsBinding := &securityv1alpha1.CredentialsBinding{
		ObjectMeta:     objectMeta,
		Provider:       securityv1alpha1.CredentialsBindingProvider{Type: naming.Type},
		CredentialsRef: corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: namespace, Name: name},
	}
	return credentialsBinding, &gardencorev1beta1.SecretBinding{
		ObjectMeta: objectMeta,
		Provider:   &gardencorev1beta1.SecretBindingProvider{Type: naming.Type},
		SecretRef:  corev1.SecretReference{Namespace: namespace, Name: name},
	}
}

// AddCredentials creates a Secret and its Bindings, if they are missing.
func (l *Landscape) AddCredentials(ctx context.Context, namespace, name string, data map[string][]byte) error {
	// gardener-controller-manager sets this label on a Secret once it is bound.
	bound := map[string]string{v1beta1constants.LabelShootProviderPrefix + naming.Type: "true"}
	credentialsBinding, secretBinding := Bindings(namespace, name)
	return l.Garden.CreateMissing(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: bound}, Data: data,
	}, credentialsBinding, secretBinding)
}

// AwaitShoot waits until the Shoot's present generation is reconciled, and calls observe whenever its operation
// changes. An error from observe ends the wait, as does one that Gardener does not retry, and the lack of a seed.
func (l *Landscape) AwaitShoot(
	ctx context.Context, shoot *gardencorev1beta1.Shoot, observe func(gardencorev1beta1.LastOperation) error,
) error {
	var seen string
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		current := &gardencorev1beta1.Shoot{}
		if err := l.Garden.Get(ctx, client.ObjectKeyFromObject(shoot), current); err != nil {
			return false, err
		}
		*shoot = *current
		last := shoot.Status.LastOperation
		// On busy cores a seed is not ready now and then. That is no fault of the Shoot, and the scheduler tries again.
		if last != nil && strings.HasPrefix(last.Description, gardenlet.SchedulingFailure) &&
			!strings.Contains(last.Description, "(not deleting, visible and ready)") {
			return false, errors.New(last.Description)
		}
		if last == nil || shoot.Status.ObservedGeneration != shoot.Generation {
			return false, nil
		}
		if last.Description != seen {
			seen = last.Description
			if err := observe(*last); err != nil {
				return false, err
			}
		}
		if last.State == gardencorev1beta1.LastOperationStateFailed {
			return false, fmt.Errorf("shoot %s has failed: %s %v", shoot.Name, last.Description, shoot.Status.LastErrors[0].Codes)
		}
		return last.State == gardencorev1beta1.LastOperationStateSucceeded, nil
	})
}

// AwaitHealthy waits until a real gardenlet's health checks have found all of a Shoot's conditions True.
func (l *Landscape) AwaitHealthy(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	return local.Await(ctx, 10*time.Minute, func() error {
		current := &gardencorev1beta1.Shoot{}
		if err := l.Garden.Get(ctx, client.ObjectKeyFromObject(shoot), current); err != nil {
			return err
		}
		*shoot = *current
		for _, kind := range gardenerutils.GetShootConditionTypes(v1beta1helper.IsWorkerless(shoot)) {
			condition := v1beta1helper.GetCondition(shoot.Status.Conditions, kind)
			if condition == nil || condition.Status != gardencorev1beta1.ConditionTrue {
				return fmt.Errorf("shoot %s: %s is %v", shoot.Name, kind, condition)
			}
		}
		return nil
	})
}

// RunPod creates a pod in a shoot with real guests, and waits until it is ready.
func (l *Landscape) RunPod(ctx context.Context, shoot *gardencorev1beta1.Shoot, name string) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	pod.Spec.Containers = []corev1.Container{{Name: name, Image: guests.BusyboxImage + ":" + guests.ImageTag}}
	pod.Spec.AutomountServiceAccountToken = new(false)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(1))
	cluster, err := l.ShootCluster(ctx, shoot)
	if err != nil {
		return err
	}
	if err := cluster.Create(ctx, pod); err != nil {
		return err
	}
	_, err = cluster.Kubectl(ctx, nil, "wait", "--for=condition=Ready", "--timeout=5m", "pod", name)
	return err
}
