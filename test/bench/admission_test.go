package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// The benchmark calls the validating webhook as the garden's API server would, and times each answer.
// A Shoot with one pool is the baseline.
func BenchmarkAdmission(b *testing.B) {
	land, _ := start(b)
	hooks := &admissionregistrationv1.ValidatingWebhookConfiguration{}
	require.NoError(b, land.Garden.Get(b.Context(), client.ObjectKey{Name: "gardener-extension-admission-kubevirt"}, hooks))
	hook := hooks.Webhooks[slices.IndexFunc(hooks.Webhooks, func(hook admissionregistrationv1.ValidatingWebhook) bool {
		return strings.HasSuffix(*hook.ClientConfig.URL, "/validate")
	})].ClientConfig
	caller, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: hook.CABundle}})
	require.NoError(b, err)

	for _, pools := range []int{1, 20} {
		c := fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "devices: {rng: {}}"}
		for i := range pools - 1 {
			c.MorePools = append(c.MorePools, fmt.Sprintf("name: pool%d, providerConfig: %s", i, fixture.Config(b, "WorkerConfig", c.Worker).Raw))
		}
		shoot := c.Shoot(b)
		require.NoError(b, local.Await(b.Context(), time.Minute, func() error { return land.Garden.Create(b.Context(), shoot, client.DryRunAll) }))
		review := creationReview(b, shoot)
		milliseconds := make([]float64, 2000)
		for i := range milliseconds {
			began := time.Now()
			response, err := caller.Post(*hook.URL, "application/json", bytes.NewReader(review))
			require.NoError(b, err)
			answer, err := io.ReadAll(response.Body)
			milliseconds[i] = 1000 * time.Since(began).Seconds()
			require.NoError(b, errors.Join(err, response.Body.Close()))
			require.Contains(b, string(answer), `"allowed":true`)
		}
		slices.Sort(milliseconds)
		b.ReportMetric(median(milliseconds), fmt.Sprintf("median-ms-%d-pools", pools))
		b.ReportMetric(milliseconds[len(milliseconds)*99/100], fmt.Sprintf("p99-ms-%d-pools", pools))
	}
}

func creationReview(b *testing.B, shoot *gardencorev1beta1.Shoot) []byte {
	shoot.TypeMeta = naming.TypeMeta(gardencorev1beta1.SchemeGroupVersion, "Shoot")
	request := &admissionv1.AdmissionRequest{
		UID: "bench", Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(shoot.GroupVersionKind()),
		Namespace: shoot.Namespace, Name: shoot.Name,
	}
	request.Object.Object = shoot
	review, err := json.Marshal(admissionv1.AdmissionReview{TypeMeta: naming.TypeMeta(admissionv1.SchemeGroupVersion, "AdmissionReview"), Request: request})
	require.NoError(b, err)
	return review
}
