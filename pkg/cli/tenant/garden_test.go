package tenant

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
)

func TestEverySpellingOfItsURLLeadsToTheCluster(t *testing.T) {
	cluster := credentials.Credentials{Server: "https://api.example.com/"}
	for server, leads := range map[string]bool{
		"https://api.example.com": true, "https://API.example.com:443/": true,
		"https://api.example.com:6443": false, "https://other.example.com": false, "": false,
	} {
		assert.Equal(t, leads, gardenSecret{credentials: credentials.Credentials{Server: server}}.leadsTo(cluster), server)
	}
}
