package gardenlet

import (
	"cmp"
	"context"
	"errors"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	securityconstants "github.com/gardener/gardener/pkg/apis/security/v1alpha1/constants"
	"github.com/gardener/gardener/pkg/utils/workloadidentity"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// syncCredentials copies what the Shoot's binding refers to into the seed.
func (o *operation) syncCredentials(ctx context.Context) error {
	reference, err := o.credentialsReference(ctx)
	if err != nil {
		return err
	}
	key := client.ObjectKey{Namespace: cmp.Or(reference.Namespace, o.shoot.Namespace), Name: reference.Name}
	if reference.Kind == "WorkloadIdentity" {
		return o.syncWorkloadIdentity(ctx, key)
	}
	original := &corev1.Secret{}
	if err := o.Garden.Get(ctx, key, original); err != nil {
		return err
	}
	return o.plane.Seed.SetCredentials(ctx, o.namespace(), original.Data)
}

// RenewCredentials does what gardenlet does between reconciles when a workload identity's token is about to expire.
func (g *Gardenlet) RenewCredentials(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	return (&operation{Gardenlet: g, shoot: shoot, plane: g.ControlPlane(shoot)}).syncCredentials(ctx)
}

func (o *operation) syncWorkloadIdentity(ctx context.Context, key client.ObjectKey) error {
	const name = v1beta1constants.SecretNameCloudProvider
	identity, request := &securityv1alpha1.WorkloadIdentity{}, &securityv1alpha1.TokenRequest{}
	if err := o.Garden.Get(ctx, key, identity); err != nil {
		return err
	}
	if err := errors.Join(
		workloadidentity.Deploy(ctx, o.plane.Seed, identity, name, o.namespace(),
			nil, map[string]string{v1beta1constants.GardenerPurpose: name}, o.shoot),
		o.Garden.SubResource("token").Create(ctx, identity, request),
	); err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace(), Name: name}}
	patch := client.MergeFrom(secret.DeepCopy())
	secret.Data = map[string][]byte{securityconstants.DataKeyToken: []byte(request.Status.Token)}
	return o.plane.Seed.Patch(ctx, secret, patch)
}

func (o *operation) credentialsReference(ctx context.Context) (corev1.ObjectReference, error) {
	if name := o.shoot.Spec.CredentialsBindingName; name != nil {
		binding := &securityv1alpha1.CredentialsBinding{}
		err := o.Garden.Get(ctx, client.ObjectKey{Namespace: o.shoot.Namespace, Name: *name}, binding)
		return binding.CredentialsRef, err
	}
	//nolint:staticcheck // shoots before Kubernetes 1.34 may still use a SecretBinding
	binding, name := &gardencorev1beta1.SecretBinding{}, ptr.Deref(o.shoot.Spec.SecretBindingName, "")
	err := o.Garden.Get(ctx, client.ObjectKey{Namespace: o.shoot.Namespace, Name: name}, binding)
	return corev1.ObjectReference{Namespace: binding.SecretRef.Namespace, Name: binding.SecretRef.Name}, err
}

// SetCredentials writes a shoot's cloudprovider Secret.
func (s *Seed) SetCredentials(ctx context.Context, namespace string, data map[string][]byte) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1beta1constants.SecretNameCloudProvider}}
	_, err := controllerutil.CreateOrPatch(ctx, s, secret, func() error {
		secret.Labels, secret.Data = map[string]string{
			v1beta1constants.GardenerPurpose: v1beta1constants.SecretNameCloudProvider,
		}, data
		return nil
	})
	return err
}
