// Package credentials reads a shoot's access to its provider cluster from a kubeconfig or a WorkloadIdentity.
package credentials

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	securityconstants "github.com/gardener/gardener/pkg/apis/security/v1alpha1/constants"
	yamlv3 "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	maxKubeconfigBytes = corev1.MaxSecretSize
)

// Credentials is all that is ever taken from a user's kubeconfig. Whatever talks to the provider cluster is
// configured from this, never from the original.
type Credentials struct {
	Server        string
	TLSServerName string
	CA            string
	Namespace     string

	Token             string
	ClientCertificate string
	ClientKey         string
	// ShortLived marks a workload identity's token, which gardenlet keeps replacing.
	ShortLived bool
}

// String keeps the secret parts out of anything that prints credentials by mistake.
func (c Credentials) String() string {
	return fmt.Sprintf("namespace %s at %s", c.Namespace, c.Server)
}

// ParseWorkloadIdentity reads a WorkloadIdentity's provider config. The credentials still lack their token.
func ParseWorkloadIdentity(raw *runtime.RawExtension, path *field.Path) (Credentials, field.ErrorList) {
	config, errs := decode.Config[v1alpha1.WorkloadIdentityConfig](raw, path)
	credentials := Credentials{
		Server: strings.TrimRight(config.Server, "/"), CA: config.CABundle, Namespace: config.Namespace, ShortLived: true,
	}
	return credentials, append(errs,
		credentials.checkTarget(path.Child("server"), path.Child("caBundle"), path.Child("namespace"))...)
}

// FromSeed reads the Secret that gardenlet keeps for a shoot: a copy of a kubeconfig, or a workload identity.
func FromSeed(data map[string][]byte) (Credentials, error) {
	config, token := data[securityconstants.DataKeyConfig], data[securityconstants.DataKeyToken]
	credentials, errs := Parse(data)
	if len(data[naming.KubeconfigKey]) == 0 && len(config) > 0 {
		credentials, errs = ParseWorkloadIdentity(&runtime.RawExtension{Raw: config}, WorkloadIdentityPath())
		if credentials.Token = string(token); len(errs) == 0 && len(token) == 0 {
			return Credentials{}, errorclass.Errorf(errorclass.Transient,
				"gardenlet has not yet issued a token for the shoot's WorkloadIdentity")
		}
	}
	if len(errs) > 0 {
		return Credentials{}, fmt.Errorf("the shoot's credentials are unusable: %w", errorclass.Invalid(errs))
	}
	return credentials, nil
}

// WorkloadIdentityPath is where a WorkloadIdentity has its provider config.
func WorkloadIdentityPath() *field.Path {
	return field.NewPath("spec", "targetSystem", "providerConfig")
}

// Parse reads the data of a user's Secret. No finding quotes a secret.
func Parse(data map[string][]byte) (Credentials, field.ErrorList) {
	return ParseKubeconfig(data[naming.KubeconfigKey], field.NewPath("data", naming.KubeconfigKey))
}

// ParseKubeconfig reads a stranger's kubeconfig. It opens no file and runs no program.
func ParseKubeconfig(data []byte, path *field.Path) (Credentials, field.ErrorList) {
	refuse := func(err *field.Error) (Credentials, field.ErrorList) { return Credentials{}, field.ErrorList{err} }
	if len(data) == 0 {
		return refuse(field.Required(path, "must hold a kubeconfig for the provider cluster"))
	}
	if len(data) > maxKubeconfigBytes {
		return refuse(field.TooLong(path, "", maxKubeconfigBytes))
	}
	if err := checkAliases(data); err != nil {
		return refuse(field.Invalid(path, field.OmitValueType{}, err.Error()))
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		// The parser's message can quote the file.
		return refuse(field.Invalid(path, field.OmitValueType{}, errNoKubeconfig.Error()))
	}

	errs := refuseIndirection(config, path)
	current, ok := config.Contexts[config.CurrentContext]
	if !ok {
		return Credentials{}, append(errs,
			field.Invalid(path.Child("current-context"), config.CurrentContext, "must name one of the contexts"))
	}
	contextPath := path.Child("contexts").Key(config.CurrentContext)
	cluster, user := config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo]
	if cluster == nil {
		errs = append(errs, field.NotFound(contextPath.Child("cluster"), current.Cluster))
	}
	if user == nil {
		errs = append(errs, field.NotFound(contextPath.Child("user"), current.AuthInfo))
	}
	if cluster == nil || user == nil {
		return Credentials{}, errs
	}

	credentials := Credentials{
		Server:            strings.TrimRight(cluster.Server, "/"),
		TLSServerName:     cluster.TLSServerName,
		CA:                string(cluster.CertificateAuthorityData),
		Namespace:         cmp.Or(current.Namespace, metav1.NamespaceDefault),
		Token:             strings.TrimSpace(user.Token),
		ClientCertificate: string(user.ClientCertificateData),
		ClientKey:         string(user.ClientKeyData),
	}
	clusterPath := path.Child("clusters").Key(current.Cluster)
	if cluster.InsecureSkipTLSVerify {
		errs = append(errs, field.Forbidden(clusterPath.Child("insecure-skip-tls-verify"),
			"the server is always verified; give certificate-authority-data"))
	}
	if cluster.ProxyURL != "" {
		errs = append(errs, field.Forbidden(clusterPath.Child("proxy-url"), "the seed must reach the server directly"))
	}
	errs = append(errs, credentials.checkTarget(clusterPath.Child("server"),
		clusterPath.Child("certificate-authority-data"), contextPath.Child("namespace"))...)
	if len(errs) == 0 {
		errs = credentials.checkIdentity(path.Child("users").Key(current.AuthInfo))
	}
	if len(errs) > 0 {
		return Credentials{}, errs
	}
	return credentials, nil
}

var errNoKubeconfig = errors.New("not a kubeconfig, or encoded twice; `kubectl --kubeconfig FILE config view` shows the fault")

// checkAliases looks at YAML that may have aliases before client-go does, which would write each of them out.
func checkAliases(data []byte) error {
	if !bytes.ContainsRune(data, '*') {
		return nil
	}
	var document yamlv3.Node
	if yamlv3.Unmarshal(data, &document) != nil {
		return errNoKubeconfig
	}
	return bounded.NewYAMLBudget(len(data)).Spend(&document)
}

// refuseIndirection covers unused entries too, as Gardener's own check of kubeconfigs does.
func refuseIndirection(config *clientcmdapi.Config, path *field.Path) field.ErrorList {
	const (
		noFiles    = "file paths are not allowed; put the content inline, as `kubectl config view --minify --flatten` does for certificates"
		noPrograms = "exec plugins and auth providers are not allowed; use a token or a client certificate"
	)
	var errs field.ErrorList
	forbid := func(set bool, at *field.Path, detail string) {
		if set {
			errs = append(errs, field.Forbidden(at, detail))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Clusters)) {
		forbid(config.Clusters[name].CertificateAuthority != "",
			path.Child("clusters").Key(name).Child("certificate-authority"), noFiles)
	}
	for _, name := range slices.Sorted(maps.Keys(config.AuthInfos)) {
		user, at := config.AuthInfos[name], path.Child("users").Key(name)
		forbid(user.TokenFile != "", at.Child("tokenFile"), noFiles)
		forbid(user.ClientCertificate != "", at.Child("client-certificate"), noFiles)
		forbid(user.ClientKey != "", at.Child("client-key"), noFiles)
		forbid(user.Exec != nil, at.Child("exec"), noPrograms)
		forbid(user.AuthProvider != nil, at.Child("auth-provider"), noPrograms)
		forbid(user.Impersonate != "" || user.ImpersonateUID != "" ||
			len(user.ImpersonateGroups) > 0 || len(user.ImpersonateUserExtra) > 0,
			at.Child("as"), "impersonation is not allowed; use that identity's own credentials")
	}
	return errs
}

func (c Credentials) checkTarget(serverPath, caPath, namespacePath *field.Path) field.ErrorList {
	var errs field.ErrorList
	if server, err := url.Parse(c.Server); err != nil || server.Scheme != "https" ||
		server.Hostname() == "" || server.User != nil || server.RawQuery != "" {
		errs = append(errs, field.Invalid(serverPath, field.OmitValueType{}, "must be an https URL without user name or query"))
	}
	if c.CA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(c.CA)) {
		errs = append(errs, field.Invalid(caPath, field.OmitValueType{}, "holds no PEM certificate"))
	}
	for _, problem := range k8svalidation.IsDNS1123Label(c.Namespace) {
		errs = append(errs, field.Invalid(namespacePath, c.Namespace, problem))
	}
	return errs
}

func (c Credentials) checkIdentity(path *field.Path) field.ErrorList {
	if strings.ContainsFunc(c.Token, unicode.IsSpace) {
		return field.ErrorList{
			field.Invalid(path.Child("token"), field.OmitValueType{}, "has a space or line break in it; write it on one line"),
		}
	}
	if c.ClientCertificate == "" && c.ClientKey == "" {
		if c.Token == "" {
			return field.ErrorList{field.Required(path, "must have a token, or client-certificate-data and client-key-data")}
		}
		return nil
	}
	if _, err := tls.X509KeyPair([]byte(c.ClientCertificate), []byte(c.ClientKey)); err != nil {
		return field.ErrorList{
			field.Invalid(path.Child("client-certificate-data"), field.OmitValueType{},
				"must be a PEM certificate that matches client-key-data"),
		}
	}
	return nil
}
