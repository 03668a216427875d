// Package providercluster is the only way to the provider cluster. It reuses clients, keeps each shoot to its own objects,
// and classifies errors.
package providercluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	// requestTimeout is above the 10 s that an API server waits for a webhook, and short enough that a dead
	// cluster gives a worker back soon.
	requestTimeout = 20 * time.Second
	// clientIdleTime is how long the client of a rotated credential lingers. It is above Gardener's sync period.
	clientIdleTime = 2 * time.Hour
)

// Clients hands out one client per credential. It is safe for concurrent use.
type Clients struct {
	// scale multiplies the limits on answers.
	scale      int
	program    string
	isOperator bool

	mutex   sync.Mutex
	clients map[credentials.Credentials]*Client
	// silences is nil unless requests fail fast.
	silences map[endpoint]*silence
}

// NewClients returns an empty set. The program's name is the user agent and the field manager of its requests.
func NewClients(program string) *Clients {
	return &Clients{program: program, scale: 1, clients: map[credentials.Credentials]*Client{}}
}

// NewSeedWideClients is NewClients for a program that serves many shoots. While a server is silent, only two requests at a
// time wait for it, and the others fail at once.
func NewSeedWideClients(program string) *Clients {
	clients := NewClients(program)
	clients.silences = map[endpoint]*silence{}
	return clients
}

// NewClusterWideClients is NewClients for a program that serves one user, and accepts lists as long as a whole cluster's.
func NewClusterWideClients(program string) *Clients {
	clients := NewClients(program)
	clients.scale = clusterWideScale
	return clients
}

// Client reaches the provider namespace of one credential.
type Client struct {
	Credentials credentials.Credentials

	api    client.Client
	config *rest.Config
	// isOperator marks the client of a person, to whom errors speak otherwise than to a shoot's owner.
	isOperator bool
	// addressBooks holds one for each namespace in which addresses are claimed.
	addressBooks sync.Map
	// recognised holds the Locations with another server that have turned out to be this one.
	recognised sync.Map
	// lastAskedFor is guarded by the mutex of the Clients.
	lastAskedFor time.Time
}

// For returns the client for a credential. It makes no request.
func (c *Clients) For(creds credentials.Credentials) (*Client, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	now := time.Now()
	found, isKnown := c.clients[creds]
	if !isKnown {
		c.dropIdle(now)
		var err error
		if found, err = c.newClient(creds); err != nil {
			return nil, errorclass.Errorf(errorclass.InvalidInput, "cannot use the credentials for %s: %w", creds, err)
		}
		c.clients[creds] = found
	}
	found.lastAskedFor = now
	return found, nil
}

// dropIdle forgets the credentials that are no longer used, and the servers to which only they led.
func (c *Clients) dropIdle(now time.Time) {
	maps.DeleteFunc(c.clients, func(_ credentials.Credentials, found *Client) bool {
		return now.Sub(found.lastAskedFor) > clientIdleTime
	})
	inUse := sets.New[endpoint]()
	for creds := range c.clients {
		inUse.Insert(endpointOf(creds))
	}
	maps.DeleteFunc(c.silences, func(at endpoint, _ *silence) bool { return !inUse.Has(at) })
}

// Scope returns a shoot's view of the provider cluster, from the data of its credentials Secret.
// It refuses credentials that lead elsewhere than to home, unless that is still unset.
func (c *Clients) Scope(
	ctx context.Context, secretData map[string][]byte, owner v1alpha1.Owner, home v1alpha1.Location,
) (*Scope, error) {
	if err := naming.CheckOwner(owner); err != nil {
		return nil, err
	}
	creds, err := credentials.FromSeed(secretData)
	if err != nil {
		return nil, err
	}
	found, err := c.For(creds)
	if err == nil {
		err = found.checkLocation(ctx, home)
	}
	if err != nil {
		return nil, err
	}
	return &Scope{Client: found, Owner: owner}, nil
}

// MountedScope returns a shoot's view of the provider cluster through a kubeconfig that the extension has rebuilt and
// mounted. Unlike a user's, that may name a token file, which is read again as it changes.
func (c *Clients) MountedScope(kubeconfig, namespace string, owner v1alpha1.Owner) (*Scope, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err = cmp.Or(err, naming.CheckOwner(owner)); err != nil {
		return nil, err
	}
	found, err := c.connect(credentials.Credentials{Server: config.Host, Namespace: namespace}, config)
	return &Scope{Client: found, Owner: owner}, err
}

func (c *Clients) newClient(creds credentials.Credentials) (*Client, error) {
	config := &rest.Config{
		Host:        creds.Server,
		BearerToken: creds.Token,
		TLSClientConfig: rest.TLSClientConfig{
			ServerName: creds.TLSServerName,
			CAData:     []byte(creds.CA),
			CertData:   []byte(creds.ClientCertificate),
			KeyData:    []byte(creds.ClientKey),
		},
	}
	if at := endpointOf(creds); c.silences != nil {
		c.silences[at] = cmp.Or(c.silences[at], &silence{})
		config.Wrap(c.silences[at].guard)
	}
	return c.connect(creds, config)
}

func (c *Clients) connect(creds credentials.Credentials, config *rest.Config) (*Client, error) {
	// The number of workers bounds the load, and the server's priority and fairness does the rest.
	config.UserAgent, config.QPS = c.program, -1
	httpClient, err := newHTTPClient(config, requestTimeout, answerTransport{scale: c.scale, trustsProtobuf: c.isOperator})
	if err != nil {
		return nil, err
	}
	api, err := client.New(config, client.Options{HTTPClient: httpClient, Scheme: Scheme, Mapper: mapper})
	if err != nil {
		return nil, err
	}
	// Strict, so that a field which this KubeVirt does not know is an error instead of silently without effect.
	api = client.WithFieldValidation(client.WithFieldOwner(api, c.program), metav1.FieldValidationStrict)
	return &Client{Credentials: creds, api: api, config: config, isOperator: c.isOperator}, nil
}

func newHTTPClient(config *rest.Config, timeout time.Duration, answers answerTransport) (*http.Client, error) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	answers.next = promhttp.InstrumentRoundTripperCounter(requests,
		promhttp.InstrumentRoundTripperDuration(requestSeconds, transport))
	return &http.Client{
		Transport: answers,
		Timeout:   timeout,
		// A stranger's server must not be able to send us anywhere else in the seed's network.
		CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("redirects are not followed") },
	}, nil
}

// Namespace is the provider namespace.
func (c *Client) Namespace() string {
	return c.Credentials.Namespace
}

// Browse lists objects whoever owns them, and reports whether their kind is installed. To change one, select by its owner.
func (c *Client) Browse(ctx context.Context, into client.ObjectList, options client.ListOptions) (bool, error) {
	err := c.api.List(ctx, into, &options)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	err = cmp.Or(err, checkQuantities(into))
	return err == nil, c.classify(err, "list", kindOf(into), client.ObjectKey{Namespace: options.Namespace})
}

// May asks the API server whether the credentials have a permission.
func (c *Client) May(ctx context.Context, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &action},
	}
	err := c.api.Create(ctx, review)
	return review.Status.Allowed, c.classify(err, "create", kindOf(review), client.ObjectKey{})
}

// Read gets an object that is not ours but that a Shoot refers to, and reports whether it exists.
func (c *Client) Read(ctx context.Context, key client.ObjectKey, into client.Object) (bool, error) {
	err := c.api.Get(ctx, key, into)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	err = cmp.Or(err, checkQuantities(into))
	return err == nil, c.classify(err, "get", kindOf(into), key)
}

// checkQuantities guards the objects that are computed with.
func checkQuantities(object runtime.Object) error {
	if bounded.Quantities(object, bounded.MaxComputable) != nil {
		return errOutOfRange
	}
	return nil
}
