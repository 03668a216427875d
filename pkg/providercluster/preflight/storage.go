package preflight

import (
	"cmp"
	"context"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (s *checker) checkPoolStorage(ctx context.Context) {
	seen := sets.New[string]()
	for pool, path := range s.pools() {
		for _, disk := range pool.Disks {
			if seen.Has(disk.StorageClass) {
				continue
			}
			seen.Insert(disk.StorageClass)
			if disk.StorageClass == "" {
				s.checkDefaultClass(ctx, path)
			} else {
				s.checkStorageProfile(ctx, Error, disk.StorageClass, path)
			}
		}
	}
}

// checkStorageProfile goes by the profile that CDI keeps for every class, because all users may read those.
func (s *checker) checkStorageProfile(ctx context.Context, severity Severity, class string, path *field.Path) {
	profile := &cdiv1beta1.StorageProfile{}
	switch {
	case !s.need(ctx, severity, "storage", path, "StorageClass", client.ObjectKey{Name: class}, profile):
	case len(profile.Status.ClaimPropertySets) == 0:
		s.report(severity, "storage", path, "set spec.claimPropertySets in that StorageProfile",
			"CDI knows no access mode for the StorageClass %s", class)
	default:
		s.claimProperties[class] = profile.Status.ClaimPropertySets[0]
	}
}

func (s *checker) checkDefaultClass(ctx context.Context, path *field.Path) {
	var classes storagev1.StorageClassList
	if !s.browse(ctx, "storage", path, "whether there is a default StorageClass", &classes, client.ListOptions{}) {
		return
	}
	// CDI prefers the first.
	for _, annotation := range []string{
		"storageclass.kubevirt.io/is-default-virt-class", "storageclass.kubernetes.io/is-default-class",
	} {
		for _, class := range classes.Items {
			if class.Annotations[annotation] == "true" {
				s.checkStorageProfile(ctx, Error, class.Name, path)
				if claims, known := s.claimProperties[class.Name]; known {
					s.claimProperties[""] = claims
				}
				return
			}
		}
	}
	s.report(Error, "storage", path, "give every volume a type",
		"a volume has no type, and the provider cluster has no default StorageClass")
}

// checkVolumeTypes looks at the classes behind the shoot's persistent volumes.
func (s *checker) checkVolumeTypes(ctx context.Context) {
	path, persistent, cached := field.NewPath("spec", "cloudProfile"), sets.New[string](), sets.New[string]()
	if shootpkg.HasStorage(s.Resolved.ControlPlane) {
		for _, volumeType := range s.Resolved.Profile.PersistentVolumeTypes() {
			persistent.Insert(volumeType.Class)
		}
	}
	unchecked := persistent.Clone()
	for _, pool := range s.Resolved.Pools {
		for _, disk := range pool.Disks {
			unchecked.Delete(disk.StorageClass)
		}
	}
	for _, class := range sets.List(unchecked) {
		s.checkStorageProfile(ctx, Warning, class, path)
	}
	for _, image := range desiredpool.CachedImages(s.Resolved) {
		cached.Insert(ptr.Deref(image.Spec.Storage.StorageClassName, ""))
	}
	var all storagev1.StorageClassList
	if len(persistent) == 0 && len(cached) == 0 ||
		!s.browse(ctx, "storage-topology", path, "whether storage is bound to zones or hosts", &all, client.ListOptions{}) {
		return
	}
	declared := s.Resolved.Profile.BoundClasses()
	for _, class := range all.Items {
		const remedy = "give its volume type a scope in the CloudProfile's providerConfig.volumeTypes"
		waits := ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
		switch _, isDeclared := declared[class.Name]; {
		case isDeclared && !waits && persistent.Has(class.Name):
			s.report(Warning, "storage-topology", path, "use a class with volumeBindingMode: WaitForFirstConsumer",
				"the StorageClass %s places a volume before its VM is known, so it may lie out of that VM's reach", class.Name)
		case isDeclared, s.isDeclaredShared(class.Name), !waits && len(class.AllowedTopologies) == 0:
		case persistent.Has(class.Name):
			s.report(Warning, "storage-topology", path, remedy, "volumes of the StorageClass %s seem bound to a zone or host, "+
				"so a pod may land on a node that cannot attach its volume", class.Name)
		case cached.Has(class.Name):
			s.report(Warning, "storage-topology", path, remedy, "volumes of the StorageClass %s seem bound to a zone or host, "+
				"so no machine can start while the cached image's is away", class.Name)
		}
	}
}

// isDeclaredShared reports whether the profile says in so many words that all hosts reach a class.
func (s *checker) isDeclaredShared(class string) bool {
	return slices.ContainsFunc(s.Resolved.Profile.Spec.VolumeTypes, func(volumeType gardencorev1beta1.VolumeType) bool {
		return volumeType.Class == class &&
			shootpkg.VolumeExtension(s.Resolved.Profile.Config, volumeType.Name).Scope == v1alpha1.VolumeScopeCluster
	})
}

func (s *checker) checkImage(ctx context.Context, pool *shootpkg.Pool, path *field.Path) {
	const check = "image"
	image, namespace := pool.Image, s.api.Namespace()
	if image.SecretName != "" {
		s.need(ctx, Error, check, path, "Secret",
			client.ObjectKey{Namespace: namespace, Name: image.SecretName}, &corev1.Secret{})
	}
	if image.CertConfigMapName != "" {
		s.need(ctx, Error, check, path, "ConfigMap",
			client.ObjectKey{Namespace: namespace, Name: image.CertConfigMapName}, &corev1.ConfigMap{})
	}
	if image.DataSource == nil {
		return
	}
	key, from := client.ObjectKey{
		Namespace: cmp.Or(image.DataSource.Namespace, namespace), Name: image.DataSource.Name,
	}, &cdiv1beta1.DataSource{}
	if !s.need(ctx, Error, check, path, "DataSource", key, from) {
		return
	}
	if !slices.ContainsFunc(from.Status.Conditions, func(condition cdiv1beta1.DataSourceCondition) bool {
		return condition.Type == cdiv1beta1.DataSourceReady && condition.Status == corev1.ConditionTrue
	}) {
		s.report(Warning, check, path, "look at its conditions; machines wait for it, and may time out",
			"the DataSource %s is not ready", key)
	}
	if key.Namespace != namespace {
		s.checkClone(ctx, key, path)
	}
}

// checkClone asks whether KubeVirt may clone a DataSource of another namespace.
func (s *checker) checkClone(ctx context.Context, source client.ObjectKey, path *field.Path) {
	const check = "image"
	if !s.api.IsOperator() {
		s.report(Unchecked, check, path, "make sure that it may create datavolumes/source there",
			"KubeVirt clones %s as the service account %s/default, whose permissions the credentials cannot see", source, s.api.Namespace())
		return
	}
	cloner, err := s.api.As(rest.ImpersonationConfig{UserName: serviceaccount.MakeUsername(s.api.Namespace(), "default")})
	var isAllowed bool
	if err == nil {
		isAllowed, err = cloner.May(ctx, authorizationv1.ResourceAttributes{
			Namespace: source.Namespace, Verb: "create", Group: cdiGroup, Resource: "datavolumes", Subresource: "source",
		})
	}
	if s.readable(err, check, path, "whether KubeVirt may clone "+source.String()) && !isAllowed {
		s.report(Warning, check, path, applyTenant,
			"KubeVirt clones %s as the service account %s/default, which may not create datavolumes/source there", source, s.api.Namespace())
	}
}
