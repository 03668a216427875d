package probe

import (
	"encoding/base64"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// reporting returns an instance on the network a/nodes, whose script has written these lines.
func reporting(t *testing.T, status string, lines ...string) *kubevirtv1.VirtualMachineInstance {
	instance := fixture.Patch(t, &kubevirtv1.VirtualMachineInstance{}, `spec: {
		networks: [{name: default, multus: {networkName: a/nodes}}, {name: net1, multus: {networkName: a/bare}}],
		domain: {devices: {interfaces: [{name: default, macAddress: "02:00:00:00:00:0A"}, {name: net1}]}}}, status: {`+status+`}`)
	instance.Status.GuestOSInfo.Name = reportMarker + base64.StdEncoding.EncodeToString([]byte(strings.Join(lines, "\n")))
	return instance
}

func verdict(message string, err error) string {
	if err != nil {
		return "failed: " + err.Error()
	}
	return message
}

func TestAddresses(t *testing.T) {
	const held, known = "addresses 02:00:00:00:00:0a=10.0.0.5 ", "interfaces: [{name: default, ipAddresses: [10.0.0.5]}]"
	bare := []v1alpha1.NetworkStatus{fixture.Patch(t, v1alpha1.NetworkStatus{}, "name: a/bare, addressing: {type: None}")}
	for expected, instance := range map[string]*kubevirtv1.VirtualMachineInstance{
		"^10.0.0.5 on network a/nodes$":                  reporting(t, known, held),
		"^10.0.0.5 on":                                   reporting(t, "", held, "agent=active"),
		"^failed: .*KubeVirt cannot learn it":            reporting(t, "", held),
		"^failed: .*no address by DHCP on network a/nod": reporting(t, known, "addresses 02:00:00:00:00:0b=10.0.0.5"),
	} {
		assert.Regexp(t, expected, verdict(reportOf(instance).judgeAddresses(instance, bare, nil)))
	}
}

func TestDNSAndURL(t *testing.T) {
	target := &url.URL{Scheme: "https", Host: "example.com"}
	for lines, expected := range map[string]string{
		"resolved=192.0.2.1 ::1\nstatus=401":                  "^example.com is 192.0.2.1, ::1\nhttps://example.com answers with 401$",
		"resolved=\nfailure=refused":                          "no name server.*\n.*no default route: refused",
		"nameservers=10.0.0.2\nrouters=10.0.0.1\nfailure=a=b": "10.0.0.2 do not resolve example.com.*\n.*by way of 10.0.0.1: a=b",
	} {
		report := reportOf(reporting(t, "", lines))
		assert.Regexp(t, expected, verdict(report.judgeDNS(target.Host))+"\n"+verdict(report.judgeURL(target)))
	}
}

func TestOnlyTheScriptsNameIsAReport(t *testing.T) {
	instance := reporting(t, "", "time user data=12.5")
	require.Equal(t, 12500*time.Millisecond, reportOf(instance).finished[UserData])
	for _, name := range []string{"", "Ubuntu", reportMarker + "%"} {
		instance.Status.GuestOSInfo.Name = name
		require.Nil(t, reportOf(instance), name)
	}
}

func TestTheURLStaysText(t *testing.T) {
	for text, host := range map[string]string{
		"https://a'b$(c).example.com/'d'?e=$(false)&f=`false`;g": "a'b$(c).example.com",
		"http://[2001:db8::1]:80/":                               "",
	} {
		target, err := url.Parse(text)
		require.NoError(t, err)
		settings, _, _ := strings.Cut(script(target, 1), guestScript)
		output, err := exec.CommandContext(t.Context(), "bash", "-ec", settings+`printf '%s %s' "$url" "$host"`).Output()
		require.NoError(t, err)
		require.Equal(t, target.String()+" "+host, string(output))
	}
}
