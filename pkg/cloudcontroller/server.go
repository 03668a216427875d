package cloudcontroller

import (
	"cmp"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const healthPath = "/healthz"

// serverOptions serves metrics and health on one HTTPS port, with a certificate that the server makes up.
func (o *options) serverOptions() (metricsserver.Options, error) {
	forTokens, tokensErr := clientcmd.BuildConfigFromFlags("", cmp.Or(o.authenticationKubeconfig, o.kubeconfig))
	forAccess, accessErr := clientcmd.BuildConfigFromFlags("", cmp.Or(o.authorizationKubeconfig, o.kubeconfig))
	if err := cmp.Or(tokensErr, accessErr); err != nil {
		return metricsserver.Options{}, err
	}
	tokens, tokensErr := authenticationclient.NewForConfig(forTokens)
	access, accessErr := authorizationclient.NewForConfig(forAccess)
	if err := cmp.Or(tokensErr, accessErr); err != nil {
		return metricsserver.Options{}, err
	}
	guard := guard{tokens.TokenReviews(), access.SubjectAccessReviews()}
	return metricsserver.Options{
		BindAddress:    net.JoinHostPort(o.bindAddress.String(), strconv.Itoa(o.securePort)),
		SecureServing:  true,
		ExtraHandlers:  map[string]http.Handler{healthPath: healthz.CheckHandler{Checker: healthz.Ping}},
		FilterProvider: func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return guard.filter, nil },
	}, nil
}

// guard asks the shoot who may read the metrics. controller-runtime's filter would do the same, but it links
// k8s.io/apiserver with its CEL interpreter into a program that runs once per shoot.
type guard struct {
	tokens authenticationclient.TokenReviewInterface
	access authorizationclient.SubjectAccessReviewInterface
}

func (g guard) filter(log logr.Logger, next http.Handler) (http.Handler, error) {
	return http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		status, err := g.review(request)
		if err != nil {
			log.Error(err, "Cannot review a request for the metrics")
		}
		if status != http.StatusOK {
			http.Error(writer, http.StatusText(status), status)
			return
		}
		next.ServeHTTP(writer, request)
	}), nil
}

func (g guard) review(request *http.Request) (status int, _ error) {
	if request.URL.Path == healthPath { // the kubelet's probe has no token
		return http.StatusOK, nil
	}
	token, isBearer := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if !isBearer || token == "" {
		return http.StatusUnauthorized, nil
	}
	identity, err := g.tokens.Create(request.Context(),
		&authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil {
		return http.StatusInternalServerError, err
	}
	if !identity.Status.Authenticated {
		return http.StatusUnauthorized, nil
	}
	user, extra := identity.Status.User, map[string]authorizationv1.ExtraValue{}
	for key, values := range user.Extra {
		extra[key] = authorizationv1.ExtraValue(values)
	}
	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: extra,
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: strings.ToLower(request.Method), Path: request.URL.Path},
	}}
	verdict, err := g.access.Create(request.Context(), question, metav1.CreateOptions{})
	if err != nil {
		return http.StatusInternalServerError, err
	}
	if !verdict.Status.Allowed {
		return http.StatusForbidden, nil
	}
	return http.StatusOK, nil
}
