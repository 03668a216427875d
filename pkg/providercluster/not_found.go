package providercluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var errUnconfirmedNotFound = errors.New(
	"got a 404 from something other than the API server; check the proxy in front of it")

// confirmNotFound lets a 404 pass only if the API server names the missing object, or its discovery lacks the kind.
// Otherwise a proxy that has lost its route would make every VM seem deleted.
func (t answerTransport) confirmNotFound(request *http.Request, response *http.Response) error {
	var status metav1.Status
	if json.Unmarshal(response.Body.(readBody).Bytes(), &status) == nil && status.Kind == "Status" &&
		status.Reason == metav1.StatusReasonNotFound && status.Details != nil && status.Details.Name != "" {
		return nil
	}
	match := resourcePath.FindStringSubmatch(request.URL.Path)
	if match == nil { // Kubernetes' core kinds are never missing
		return errUnconfirmedNotFound
	}
	root, groupVersion, resource := match[1], match[2], match[3]

	var groups metav1.APIGroupList
	if err := t.discover(request, root, &groups); err != nil || groups.Kind != "APIGroupList" {
		return cmp.Or(err, errUnconfirmedNotFound)
	}
	if !slices.Contains(metav1.ExtractGroupVersions(&groups), groupVersion) {
		return nil
	}
	var resources metav1.APIResourceList
	if err := t.discover(request, root+"/"+groupVersion, &resources); err != nil || resources.Kind != "APIResourceList" ||
		slices.ContainsFunc(resources.APIResources, func(served metav1.APIResource) bool { return served.Name == resource }) {
		return cmp.Or(err, errUnconfirmedNotFound)
	}
	return nil
}

// resourcePath allows for a server whose URL has a path of its own.
var resourcePath = regexp.MustCompile(`^(.*?/apis)/([^/]+/[^/]+)/(?:namespaces/[^/]+/)?([^/]+)`)

// discover leaves into empty unless the server answers with such a document.
func (t answerTransport) discover(original *http.Request, path string, into any) error {
	location := &url.URL{Scheme: original.URL.Scheme, Host: original.URL.Host, Path: path}
	request := (&http.Request{Method: http.MethodGet, URL: location, Header: http.Header{}}).WithContext(original.Context())
	response, err := t.try(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		_ = json.NewDecoder(response.Body).Decode(into)
	}
	return nil
}
