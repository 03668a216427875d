package credentials

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
	"k8s.io/client-go/util/cert"
)

// Expiry returns when credentials stop working, and the zero time for those that do not say or are renewed.
func (c Credentials) Expiry() time.Time {
	if c.ShortLived {
		return time.Time{}
	}
	// An API server tries the certificate first.
	if certificates, err := cert.ParseCertsPEM([]byte(c.ClientCertificate)); err == nil {
		return certificates[0].NotAfter
	}
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(c.Token, &claims); err != nil || claims.ExpiresAt == nil {
		return time.Time{}
	}
	return claims.ExpiresAt.Time
}

// ExpiryNotice is how long before their expiry credentials are warned of.
const ExpiryNotice = 30 * 24 * time.Hour

// BoundSecret returns the name of the Secret that a service account's token says it is bound to, or nothing.
func (c Credentials) BoundSecret() string {
	var claims struct {
		jwt.RegisteredClaims
		Kubernetes struct{ Secret struct{ Name string } } `json:"kubernetes.io"`
	}
	_, _, _ = jwt.NewParser().ParseUnverified(c.Token, &claims) // another kind of token is bound to none
	return claims.Kubernetes.Secret.Name
}
