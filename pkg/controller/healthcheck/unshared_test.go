package healthcheck

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck/worker"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

const shootKubeconfig = `{apiVersion: v1, kind: Config, current-context: shoot,
contexts: [{name: shoot, context: {cluster: shoot}}], clusters: [{name: shoot, cluster: {server: %q}}]}`

func TestConcurrentChecksAskTheirOwnShoot(t *testing.T) {
	shoots := []string{"first", "second"}

	// The check lists MachineDeployments before it asks the shoot. There, each run waits until all have their clients.
	var started sync.WaitGroup
	started.Add(len(shoots))
	seed := fake.NewClientBuilder().WithInterceptorFuncs(interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			started.Done()
			started.Wait()
			return nil
		},
	})
	for _, shoot := range shoots {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, shoot+" is down", http.StatusInternalServerError)
		}))
		t.Cleanup(server.Close)
		seed.WithObjects(&corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: shoot, Name: v1beta1constants.SecretNameGardener},
			Data:       map[string][]byte{"kubeconfig": fmt.Appendf(nil, shootKubeconfig, server.URL)},
		})
	}

	check := unsharedCheck{newCheck: func() healthcheck.HealthCheck { return worker.NewNodesChecker() }, seed: seed.Build()}
	var runs sync.WaitGroup
	for _, shoot := range shoots {
		runs.Go(func() {
			_, err := check.Check(t.Context(), types.NamespacedName{Namespace: shoot})
			assert.ErrorContains(t, err, shoot+" is down")
		})
	}
	runs.Wait()
}
