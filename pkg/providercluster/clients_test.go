package providercluster_test

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

func credentialsOf(server *httptest.Server) credentials.Credentials {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return credentials.Credentials{Server: server.URL, CA: string(ca), Namespace: "tenant", Token: "one"}
}

func TestOneClientPerCredential(t *testing.T) {
	clients, creds := providercluster.NewClients("test"), credentials.Credentials{Server: "https://127.0.0.1:1", Token: "one"}
	found := make([]*providercluster.Client, 8)
	var group errgroup.Group
	for i := range found {
		group.Go(func() (err error) { found[i], err = clients.For(creds); return err })
	}
	require.NoError(t, group.Wait())
	require.Len(t, slices.Compact(found), 1)

	creds.Token = "two"
	rotated, err := clients.For(creds)
	require.NoError(t, err)
	require.NotSame(t, found[0], rotated)
}

func TestAnswersAreClassified(t *testing.T) {
	var followed atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		code, err := strconv.Atoi(filepath.Base(request.URL.Path))
		followed.Store(followed.Load() || err != nil)
		writer.Header().Set("Location", "/elsewhere")
		writer.WriteHeader(cmp.Or(code, http.StatusOK))
	}))
	defer server.Close()
	read := func(creds credentials.Credentials, name string) error {
		api, err := providercluster.NewClients("test").For(creds)
		require.NoError(t, err)
		_, err = api.Read(t.Context(), client.ObjectKey{Namespace: "tenant", Name: name}, &corev1.Secret{})
		return err
	}

	for code, class := range map[string]errorclass.Class{
		"401": errorclass.Unauthenticated, "403": errorclass.Unauthorized, "422": errorclass.InvalidInput,
		"429": errorclass.Transient, "500": errorclass.Transient, "302": errorclass.Transient,
	} {
		err := read(credentialsOf(server), code)
		assert.Equal(t, class, errorclass.Of(err), code)
		assert.ErrorContains(t, err, "Secret tenant/"+code)
	}
	assert.False(t, followed.Load(), "a redirect was followed")

	untrusting := credentialsOf(server)
	untrusting.CA = ""
	assert.ErrorContains(t, read(untrusting, "200"), "correct the server or the certificate authority")
}

func TestA403SaysWhoRefuses(t *testing.T) {
	const prefix = `secrets "a" is forbidden: `
	for message, class := range map[string]errorclass.Class{
		prefix + `User "a" cannot get resource "secrets"`:                            errorclass.Unauthorized,
		prefix + "ValidatingAdmissionPolicy 'a' with binding 'a' denied request: no": errorclass.InvalidInput,
		prefix + "maximum storage usage per PersistentVolumeClaim is 1Gi":            errorclass.InvalidInput,
		`admission webhook "validation.gatekeeper.sh" denied the request: no`:        errorclass.InvalidInput,
		prefix + "exceeded quota: gardener":                                          errorclass.QuotaExceeded,
		prefix + "status unknown for quota: gardener":                                errorclass.Transient,
	} {
		api := clientAnswering(t, http.StatusForbidden, &metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
			Status:   metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: message,
		})
		_, err := api.Read(t.Context(), client.ObjectKey{Namespace: "tenant", Name: "a"}, &corev1.Secret{})
		assert.Equal(t, class, errorclass.Of(err), message)
		assert.ErrorContains(t, err, message)
	}
}

func TestOVNKubernetesEnforcesNoSourceRanges(t *testing.T) {
	for group, expected := range map[string]bool{"k8s.ovn.org": false, "kubeovn.io": true} {
		enforces, err := clientAnswering(t, http.StatusOK, &metav1.APIGroupList{Groups: []metav1.APIGroup{{Name: group}}}).EnforcesSourceRanges()
		require.NoError(t, err)
		require.Equal(t, expected, enforces, group)
	}
}

func clientAnswering(t *testing.T, code int, body any) *providercluster.Client {
	server := httptest.NewTLSServer(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		writer.Header().Set("Content-Type", "application/json")
		writer.WriteHeader(code)
		assert.NoError(t, json.NewEncoder(writer).Encode(body))
	}))
	t.Cleanup(server.Close)
	api, err := providercluster.NewClients("test").For(credentialsOf(server))
	require.NoError(t, err)
	return api
}
