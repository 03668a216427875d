package kubevirtcluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

// Request is one request that a tenant made, as the API server recorded it.
type Request struct {
	Verb, Resource, Name string
	// Program is the user agent.
	Program string
	Code    int32
	DryRun  bool
}

// IsWrite reports whether the request asked for a change. An access review is a POST that stores nothing.
func (r Request) IsWrite() bool {
	return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) && r.Resource != "selfsubjectaccessreviews" && !r.DryRun
}

func (c *Cluster) configureAudit(apiServer *envtest.APIServer) error {
	policy, err := yaml.Marshal(auditv1.Policy{
		TypeMeta:   metav1.TypeMeta{APIVersion: auditv1.SchemeGroupVersion.String(), Kind: "Policy"},
		OmitStages: []auditv1.Stage{auditv1.StageRequestReceived, auditv1.StageResponseStarted},
		Rules:      []auditv1.PolicyRule{{Level: auditv1.LevelMetadata, UserGroups: []string{"system:serviceaccounts"}}},
	})
	if err != nil {
		return err
	}
	path, err := c.runner.WriteFile("provider-audit-policy.yaml", policy)
	apiServer.Configure().Set("audit-policy-file", path).Set("audit-log-path", c.auditLog).Set("audit-log-maxsize", "2000")
	return err
}

// Requests returns all requests that were made with a tenant's credentials, in the order of their answers.
func (c *Cluster) Requests(tenant Tenant) ([]Request, error) {
	log, err := os.ReadFile(c.auditLog)
	if err != nil {
		return nil, err
	}
	user := fmt.Appendf(nil, `"username":"system:serviceaccount:%s:%s"`, tenant.Namespace, tenantAccount)
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.Contains(line, user) || !bytes.HasSuffix(line, []byte("\n")) {
			continue
		}
		var entry auditv1.Event
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, err
		}
		object := ptr.Deref(entry.ObjectRef, auditv1.ObjectReference{})
		requests = append(requests, Request{
			Verb: entry.Verb, Resource: object.Resource, Name: object.Name, Program: entry.UserAgent,
			Code: ptr.Deref(entry.ResponseStatus, metav1.Status{}).Code, DryRun: strings.Contains(entry.RequestURI, "dryRun=All"),
		})
	}
	return requests, nil
}
