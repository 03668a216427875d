package gardenrules

import (
	"cmp"
	"context"

	"github.com/gardener/gardener/pkg/api"
	corevalidation "github.com/gardener/gardener/pkg/api/core/validation"
	"github.com/gardener/gardener/pkg/apis/core"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	namespacedregistry "github.com/gardener/gardener/pkg/apiserver/registry/core/namespacedcloudprofile"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
)

// CloudProfile returns what Gardener would say of a new profile, which must have its defaults.
func CloudProfile(profile *gardencorev1beta1.CloudProfile) field.ErrorList {
	sharedValidator()
	internal := &core.CloudProfile{}
	if err := api.Scheme.Convert(profile.DeepCopy(), internal, nil); err != nil {
		return field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	internal.Namespace = "" // kubectl drops it
	return corevalidation.ValidateCloudProfile(internal)
}

// NamespacedCloudProfile returns what Gardener would say of a new one. Both it and its parent must have their defaults.
func NamespacedCloudProfile(profile *gardencorev1beta1.NamespacedCloudProfile, parent *gardencorev1beta1.CloudProfileSpec) field.ErrorList {
	v := sharedValidator()
	internal := &core.NamespacedCloudProfile{}
	if err := api.Scheme.Convert(profile.DeepCopy(), internal, nil); err != nil {
		return field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	internal.Namespace = cmp.Or(internal.Namespace, gardenerutils.ProjectNamespacePrefix+standIn)
	namespacedregistry.Strategy.PrepareForCreate(context.Background(), internal)
	return orElse(corevalidation.ValidateNamespacedCloudProfile(internal), func() field.ErrorList {
		v.Lock()
		defer v.Unlock()
		utilruntime.Must(v.profiles.Replace([]any{
			&gardencorev1beta1.CloudProfile{ObjectMeta: metav1.ObjectMeta{Name: profile.Spec.Parent.Name}, Spec: *parent.DeepCopy()},
		}, ""))
		return fieldErrors(v.profilePlugin.Validate(context.Background(), admission.NewAttributesRecord(internal, nil,
			core.Kind("NamespacedCloudProfile").WithVersion(""), internal.Namespace, internal.Name,
			core.Resource("namespacedcloudprofiles").WithVersion(""), "", admission.Create, nil, true, &user.DefaultInfo{}), nil))
	})
}
