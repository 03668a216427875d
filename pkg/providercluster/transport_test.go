package providercluster_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// answering returns a client for a server that gives every request one answer, compressed.
func answering(t *testing.T, code int, body string) *providercluster.Client {
	server := httptest.NewTLSServer(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		writer.Header().Set("Content-Type", "application/json")
		writer.Header().Set("Content-Encoding", "gzip")
		writer.WriteHeader(code)
		compressed := gzip.NewWriter(writer)
		_, _ = io.WriteString(compressed, body)
		_ = compressed.Close()
	}))
	t.Cleanup(server.Close)
	api, err := providercluster.NewClients("test").For(credentialsOf(server))
	require.NoError(t, err)
	return api
}

func TestAnswersAreBounded(t *testing.T) {
	pods := func(items string) string { return `{"apiVersion": "v1", "kind": "PodList", "items": [` + items + "]}" }
	overhead := func(amount string) string { return pods(`{"spec": {"overhead": {"cpu": ` + amount + "}}}") }
	failure := func(length int) string {
		return `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 500, "message": "` +
			strings.Repeat("x", length) + `"}`
	}
	for _, c := range []struct {
		code          int
		body, message string
	}{
		{http.StatusOK, pods(strings.Repeat(" ", 40<<20)), "larger than 32 MiB"},
		{http.StatusOK, pods(strings.Repeat("{},", 20_000) + "{}"), "more than 10000 objects"},
		{http.StatusOK, pods(`{"spec": {"containers": [` + strings.Repeat("{},", 300_000) + "{}]}}"), "250000 list entries"},
		{http.StatusOK, overhead(`"1e-999999999"`), "quantities must match"},
		{http.StatusOK, overhead("1e-999999999"), "out of range"},
		{http.StatusOK, overhead(`"1e999"`), "out of range"},
		{http.StatusInternalServerError, failure(60 << 10), "check that"},
		{http.StatusInternalServerError, failure(4 << 20), "check that"},
	} {
		_, err := answering(t, c.code, c.body).Browse(t.Context(), &corev1.PodList{}, client.ListOptions{})
		require.ErrorContains(t, err, c.message)
		require.Less(t, len(err.Error()), 5000)
		require.Equal(t, errorclass.Transient, errorclass.Of(err))
	}

	var list corev1.PodList
	_, err := answering(t, http.StatusOK,
		pods(`{"metadata": {"name": "12e45678"}}`)).Browse(t.Context(), &list, client.ListOptions{})
	require.NoError(t, err)
	require.Equal(t, "12e45678", list.Items[0].Name)
}

func TestOnlyTheAPIServerCanCallSomethingMissing(t *testing.T) {
	const notFound = `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 404, "reason": "NotFound", "details": {%s}}`
	for body, missing := range map[string]bool{
		fmt.Sprintf(notFound, `"name": "vm"`): true, fmt.Sprintf(notFound, ""): false, "no route": false, "": false,
	} {
		for _, object := range []client.Object{&corev1.Secret{}, &kubevirtv1.VirtualMachine{}} {
			found, err := answering(t, http.StatusNotFound, body).Read(t.Context(),
				client.ObjectKey{Namespace: "a", Name: "vm"}, object)
			require.False(t, found)
			require.Equal(t, missing, err == nil, "%s: %v", body, err)
		}
	}
}
