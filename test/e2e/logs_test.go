package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// logLine is what the extension or the driver says that it has done.
type logLine struct {
	Message                       string `json:"msg"`
	Shoot, Object, Action, Reason string
}

var (
	klogMessage = regexp.MustCompile(`\] "([^"]+)"`)
	klogValue   = regexp.MustCompile(` (\w+)=("(?:[^"\\]|\\.)*")`)
)

// logLines returns the shoot's lines that name an object and a reason: the extension's in JSON, then the driver's in klog's text.
func (s *testShoot) logLines() (lines []logLine) {
	for _, name := range []string{"seed-extension", s.technicalID() + "-machine-controller-manager-provider-kubevirt"} {
		log, err := os.ReadFile(filepath.Join(land.LogDir(), name+".log"))
		require.NoError(s, err)
		for text := range strings.Lines(string(log)) {
			var line logLine
			if message := klogMessage.FindStringSubmatch(text); json.Unmarshal([]byte(text), &line) != nil && message != nil {
				values := map[string]string{}
				for _, pair := range klogValue.FindAllStringSubmatch(text, -1) {
					values[pair[1]], _ = strconv.Unquote(pair[2])
				}
				line = logLine{message[1], values["shoot"], values["object"], values["action"], values["reason"]}
			}
			if line.Shoot == s.technicalID() && line.Object != "" && line.Reason != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func TestTheLogsTellAShootsLife(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "logs")
	host, c := s.addHost(1), s.privateHosts(fixture.Case{Worker: replacingWorker})
	s.reconcile(c)
	first := s.awaitNodes(1)[0].Name

	t.Log("a reconcile that changes nothing logs nothing")
	before := s.logLines()
	s.reconcile(c)
	require.Equal(t, before, s.logLines())

	s.addHost(2)
	s.drain(host)()
	second := s.awaitNodes(1)[0].Name
	s.delete()

	var story, changes []string
	shorten := strings.NewReplacer(first, "first", second, "second", " in the provider cluster", "", s.name+"/", "")
	for _, line := range s.logLines() {
		told := shorten.Replace(strings.Join(strings.Fields(line.Message+" "+line.Action+" "+line.Object+": "+line.Reason), " "))
		story = append(story, regexp.MustCompile(`\S+-image-\w+`).ReplaceAllString(told, "image"))
		if verb, isChange := strings.CutSuffix(line.Message, "d in the provider cluster"); isChange {
			changes = append(changes, strings.ToLower(verb)+" "+path.Base(line.Object))
		}
	}
	require.Subset(t, story, []string{
		"Created DataVolume image: a worker pool needs the image",
		"Created Lease address-10-244-20-10: Machine first is new",
		"Created Secret first-cloud-init: Machine first is new",
		"Created VirtualMachine first: Machine first is new",
		"Decided on an evacuation Replace Machine first: its pool asks for that, or its address on the pod network would not move with it",
		"Deleted VirtualMachine first: Machine first is deleted",
		"Deleted Lease address-10-244-20-10: Machine first is deleted",
		"Created VirtualMachine second: Machine second is new",
		"Deleted VirtualMachine second: Machine second is deleted",
		"Deleted DataVolume image: no MachineClass or VM needs it any more",
	})

	t.Log("there is one line for each change that the API server has recorded, and no other")
	var recorded []string
	for _, request := range s.requests() {
		if request.IsWrite() && request.Code < http.StatusMultipleChoices {
			recorded = append(recorded, request.Verb+" "+request.Name)
		}
	}
	require.ElementsMatch(t, recorded, changes)
	s.requireNoSecretIn("")
}
