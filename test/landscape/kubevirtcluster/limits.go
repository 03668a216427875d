package kubevirtcluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// limits holds what each tenant's policy allows.
type limits struct {
	sync.Mutex
	byNamespace map[string]grants.Limits
	// changes counts the changes of policies that have been waited for.
	changes int
}

// Offer lets a tenant use what a profile offers, as an operator's `tenant sync` does. What earlier profiles have offered stays,
// since shoots of several profiles may share the tenant.
func (c *Cluster) Offer(ctx context.Context, namespace string, profile *gardencorev1beta1.CloudProfile) error {
	config := local.ProviderConfig[v1alpha1.CloudProfileConfig](profile.Spec.ProviderConfig)
	isNew, err := c.allow(ctx, namespace, grants.LimitsOf(shootpkg.NewProfile(&profile.Spec, config), namespace))
	if !isNew || err != nil {
		return err
	}
	return c.AwaitPolicies(ctx)
}

func (c *Cluster) allow(ctx context.Context, namespace string, more grants.Limits) (isNew bool, _ error) {
	c.limits.Lock()
	defer c.limits.Unlock()
	present, hasPolicy := c.limits.byNamespace[namespace]
	if hasPolicy && present.IsSuperset(more) {
		return false, nil
	}
	policy, binding, err := grants.Policy(namespace, present.Union(more))
	if err == nil {
		err = c.ApplyObjects(ctx, policy, binding)
	}
	if err == nil {
		c.limits.byNamespace[namespace] = present.Union(more)
	}
	return true, err
}

// ApplyObjects applies objects that have their kinds set.
func (c *Cluster) ApplyObjects(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err == nil {
			err = c.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: content}), client.ForceOwnership)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// marker is a policy that refuses one ConfigMap, with a number as its message.
const marker = `
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: marker}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [marker]}]},
  validations: [{expression: "false", message: "change %d"}]}}`

// AwaitPolicies returns once the API server enforces the policies as they are stored. It learns of changes in order, but loads the
// policies one by one, so a load may have the new marker beside an old policy. The load after that one has them all.
func (c *Cluster) AwaitPolicies(ctx context.Context) error {
	if err := c.awaitNewMarker(ctx); err != nil {
		return err
	}
	return c.awaitNewMarker(ctx)
}

func (c *Cluster) awaitNewMarker(ctx context.Context) error {
	policy, binding := &unstructured.Unstructured{}, &admissionregistrationv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "marker"},
		Spec: admissionregistrationv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: "marker", ValidationActions: []admissionregistrationv1.ValidationAction{admissionregistrationv1.Deny},
		},
	}
	c.limits.Lock()
	c.limits.changes++
	wanted := c.limits.changes
	err := errors.Join(yaml.Unmarshal(fmt.Appendf(nil, marker, wanted), policy), c.ApplyObjects(ctx, policy), c.CreateMissing(ctx, binding))
	c.limits.Unlock()
	if err != nil {
		return err
	}
	return local.Await(ctx, 5*time.Minute, func() error {
		answer := c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "marker"}}, client.DryRunAll)
		_, number, _ := strings.Cut(fmt.Sprint(answer), "request: change ")
		if seen, _ := strconv.Atoi(number); seen < wanted {
			return fmt.Errorf("the API server has not loaded change %d of the policies: %w", wanted, answer)
		}
		return nil
	})
}
