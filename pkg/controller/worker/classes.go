package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (d *delegate) DeployMachineClasses(ctx context.Context) error {
	if d.worker.DeletionTimestamp != nil {
		return d.deployDeletionClass(ctx)
	}
	if d.classesDeployed {
		return nil
	}
	d.classesDeployed = true
	for _, zone := range d.zones {
		userData, err := extensionsworker.FetchUserData(ctx, d.SeedClient, d.worker.Namespace, zone.Pool.WorkerPool)
		if err != nil {
			return err
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: zone.Deployment.SecretName, Namespace: d.worker.Namespace}}
		if _, err := controllerutil.CreateOrPatch(ctx, d.SeedClient, secret, func() error {
			metav1.SetMetaDataLabel(&secret.ObjectMeta, v1beta1constants.GardenerPurpose,
				v1beta1constants.GardenPurposeMachineClass)
			secret.Data = map[string][]byte{naming.ClassUserDataKey: userData}
			return nil
		}); err != nil {
			return fmt.Errorf("cannot write Secret %s: %w", secret.Name, err)
		}
		secretRef := corev1.SecretReference{Name: secret.Name, Namespace: secret.Namespace}
		if err := d.deployClass(ctx, zone.Deployment.ClassName, zone.Spec, zone.NodeTemplate, secretRef); err != nil {
			return err
		}
	}
	return d.moveClaimsOfOtherClasses(ctx)
}

// moveClaimsOfOtherClasses is for the classes of a rollout's old machines, which Gardener's actuator no longer writes.
func (d *delegate) moveClaimsOfOtherClasses(ctx context.Context) error {
	var classes machinev1alpha1.MachineClassList
	if err := d.SeedReader.List(ctx, &classes, client.InNamespace(d.worker.Namespace)); err != nil {
		return err
	}
	for _, class := range classes.Items {
		spec, err := desiredmachine.ClassSpec(&class)
		if err != nil || !moveClaims(spec, d.shoot) { // the Machines of a class that cannot be read report that
			continue
		}
		patch := client.MergeFrom(class.DeepCopy())
		if class.ProviderSpec.Raw, err = json.Marshal(spec); err == nil {
			err = d.SeedClient.Patch(ctx, &class, patch)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot write MachineClass %s: %w", class.Name, err)
		}
	}
	return nil
}

// moveClaims has a class that otherwise stays as it was claim its addresses where the shoot does now. It reports a change.
func moveClaims(spec *v1alpha1.MachineProviderSpec, shoot *shootpkg.Shoot) bool {
	before := spec.DeepCopy()
	for i, network := range spec.Networks {
		for _, now := range shoot.AllNetworks() {
			if network.ProfileNetwork != "" && now.ProfileNetwork == network.ProfileNetwork &&
				now.EffectiveAddressing().Type == v1alpha1.AddressingStatic {
				spec.Networks[i].ClaimNamespace, spec.Networks[i].FormerClaimNamespaces = now.ClaimNamespace, now.FormerClaimNamespaces
			}
		}
	}
	spec.ClaimNamespaces = shoot.ClaimNamespaces
	return !equality.Semantic.DeepEqual(before, spec)
}

// deployDeletionClass lets a Worker go that has no class, because it never was valid or an earlier attempt removed
// them: the generic actuator waits for the finalizer that MCM puts on the credentials of a class.
func (d *delegate) deployDeletionClass(ctx context.Context) error {
	state, err := d.State(ctx, d.cluster)
	if err != nil {
		return err
	}
	spec := &v1alpha1.MachineProviderSpec{
		TypeMeta: v1alpha1.TypeMetaFor("MachineProviderSpec"), Owner: naming.OwnerOf(d.cluster.Shoot),
		Location: state.Location, ClaimNamespaces: state.ClaimNamespaces,
	}
	return d.deployClass(ctx, naming.Name(spec.Owner.TechnicalID, "deletion"), spec, nil, d.worker.Spec.SecretRef)
}

func (d *delegate) deployClass(
	ctx context.Context, name string, spec *v1alpha1.MachineProviderSpec,
	nodeTemplate *machinev1alpha1.NodeTemplate, secretRef corev1.SecretReference,
) error {
	class := &machinev1alpha1.MachineClass{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: d.worker.Namespace}}
	if _, err := controllerutil.CreateOrPatch(ctx, d.SeedClient, class, func() (err error) {
		// The driver replaces the machines that are older than this and have never started.
		if before, err := desiredmachine.ClassSpec(class); err == nil && !equality.Semantic.DeepEqual(before.VM, spec.VM) {
			metav1.SetMetaDataAnnotation(&class.ObjectMeta,
				naming.AnnotationTemplateChanged, time.Now().UTC().Format(time.RFC3339))
		}
		class.Provider, class.NodeTemplate = naming.Type, nodeTemplate
		// By reference, so that new credentials reach every class at once, also those of a rollout's old machines.
		class.SecretRef, class.CredentialsSecretRef = &secretRef, d.worker.Spec.SecretRef.DeepCopy()
		class.ProviderSpec.Raw, err = json.Marshal(spec)
		return err
	}); err != nil {
		return fmt.Errorf("cannot write MachineClass %s: %w", name, err)
	}
	return nil
}
