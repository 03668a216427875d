package cloudcontroller

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

func TestOnlyAnAuthorizedScraperReadsTheMetrics(t *testing.T) {
	shoot := fake.NewClientset()
	shoot.PrependReactor("create", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		object := action.(clienttesting.CreateAction).GetObject()
		switch review := object.(type) {
		case *authenticationv1.TokenReview:
			if review.Spec.Token == "outage" {
				return true, nil, errors.New("the API server is down")
			}
			review.Status.Authenticated, review.Status.User.Username = review.Spec.Token != "forged", review.Spec.Token
		case *authorizationv1.SubjectAccessReview:
			review.Status.Allowed = review.Spec.User == "prometheus" &&
				*review.Spec.NonResourceAttributes == authorizationv1.NonResourceAttributes{Verb: "get", Path: "/metrics"}
		}
		return true, object, nil
	})
	handler, err := guard{shoot.AuthenticationV1().TokenReviews(), shoot.AuthorizationV1().SubjectAccessReviews()}.
		filter(logr.Discard(), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	require.NoError(t, err)

	for _, c := range []struct {
		path, authorization string
		status              int
	}{
		{"/healthz", "", http.StatusOK},
		{"/metrics", "", http.StatusUnauthorized},
		{"/metrics", "Bearer forged", http.StatusUnauthorized},
		{"/metrics", "Bearer someone", http.StatusForbidden},
		{"/metrics", "Bearer outage", http.StatusInternalServerError},
		{"/metrics", "Bearer prometheus", http.StatusOK},
	} {
		request, answer := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", c.authorization)
		handler.ServeHTTP(answer, request)
		assert.Equal(t, c.status, answer.Code, c)
	}
}

func TestFeatureGatesReachClientGo(t *testing.T) {
	options, flags := newOptions(), pflag.NewFlagSet("", pflag.ContinueOnError)
	options.addFlags(flags)
	require.NoError(t, flags.Parse([]string{"--feature-gates=WatchListClient=false,WatchList=true,InOrderInformers=false"}))
	gates, err := options.featureGates()
	require.NoError(t, err)
	require.False(t, gates.ForClients().Enabled("WatchListClient"))
	require.True(t, gates.ForClients().Enabled("InOrderInformers"), "it is locked")
}
