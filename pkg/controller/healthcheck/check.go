package healthcheck

import (
	"context"
	"fmt"
	"strings"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// problem is something that a check has found.
type problem struct {
	detail string
	codes  []gardencorev1beta1.ErrorCode
}

// workerCheck turns a function that looks for problems into one of Gardener's health checks.
type workerCheck struct {
	seed client.Client
	find func(context.Context, *extensionsv1alpha1.Worker, *extensionscontroller.Cluster) ([]problem, error)
}

func (workerCheck) SetLoggerSuffix(string, string) {}

func (c workerCheck) Check(ctx context.Context, key types.NamespacedName) (*healthcheck.SingleCheckResult, error) {
	worker := &extensionsv1alpha1.Worker{}
	if err := c.seed.Get(ctx, key, worker); err != nil {
		return nil, err
	}
	cluster, err := extensionscontroller.GetCluster(ctx, c.seed, key.Namespace)
	if err != nil {
		return nil, err
	}
	problems, err := c.find(ctx, worker, cluster)
	switch class := errorclass.Of(err); {
	case class != errorclass.Unclassified && class != errorclass.Transient: // as an error, it would lose its code
		problems = append(problems, problem{err.Error(), class.GardenerCodes()})
	case err != nil:
		return nil, err
	case len(problems) == 0:
		return &healthcheck.SingleCheckResult{Status: gardencorev1beta1.ConditionTrue}, nil
	}

	var details []string
	errorCodes := sets.New[gardencorev1beta1.ErrorCode]()
	for _, found := range problems {
		details = append(details, bounded.Text(found.detail, bounded.MaxMessageBytes/2))
		errorCodes.Insert(found.codes...)
	}
	if shown := 3; len(details) > shown {
		details = append(details[:shown], fmt.Sprintf("%d more problems", len(details)-shown))
	}
	return &healthcheck.SingleCheckResult{
		Status: gardencorev1beta1.ConditionFalse, Detail: strings.Join(details, ". "), Codes: sets.List(errorCodes),
	}, nil
}
