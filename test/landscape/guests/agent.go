package guests

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// ErrNoAnswer is for an agent that has not started yet, or whose guest is too busy.
var ErrNoAnswer = errors.New("the guest agent does not answer")

// Addresses returns what the guest agent reports for each interface, by MAC.
func (g *Guest) Addresses() (map[string][]string, error) {
	var interfaces []struct {
		MAC       string `json:"hardware-address"`
		Addresses []struct {
			Address string `json:"ip-address"`
		} `json:"ip-addresses"`
	}
	err := g.askAgent("guest-network-get-interfaces", struct{}{}, &interfaces)
	addresses := map[string][]string{}
	for _, found := range interfaces {
		for _, address := range found.Addresses {
			addresses[found.MAC] = append(addresses[found.MAC], address.Address)
		}
	}
	return addresses, err
}

// OperatingSystem returns the name that the guest agent gives.
func (g *Guest) OperatingSystem() (string, error) {
	var info struct{ Name string }
	err := g.askAgent("guest-get-osinfo", struct{}{}, &info)
	return info.Name, err
}

// Exec has the guest agent run a shell script, and returns its output.
func (g *Guest) Exec(ctx context.Context, script string) (string, error) {
	type command struct {
		Path    string   `json:"path"`
		Args    []string `json:"arg"`
		Capture bool     `json:"capture-output"`
	}
	var started struct {
		PID int `json:"pid"`
	}
	if err := g.askAgent("guest-exec", command{"/bin/sh", []string{"-ec", "exec 2>&1\n" + script}, true}, &started); err != nil {
		return "", err
	}
	var status struct {
		Exited   bool   `json:"exited"`
		ExitCode int    `json:"exitcode"`
		Output   []byte `json:"out-data"`
	}
	// The agent tells a script's end only once, so there is no use in asking again after a lost answer.
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 5*time.Minute, true, func(context.Context) (bool, error) {
		err := g.askAgent("guest-exec-status", started, &status)
		return status.Exited, err
	})
	if err == nil && status.ExitCode != 0 {
		err = fmt.Errorf("the script has ended with %d: %s", status.ExitCode, status.Output)
	}
	return string(status.Output), err
}

func (g *Guest) askAgent(command string, arguments, result any) error {
	g.agentMutex.Lock()
	defer g.agentMutex.Unlock()
	connection, err := g.dial("agent", 15*time.Second)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()

	request := struct {
		Execute   string `json:"execute"`
		Arguments any    `json:"arguments"`
		ID        int32  `json:"id"`
	}{command, arguments, rand.Int32()}
	if err := json.NewEncoder(connection).Encode(request); err != nil {
		return err
	}
	// An agent that has just started first answers what it was asked while the guest booted.
	for reader := bufio.NewReader(connection); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("%w: %w", ErrNoAnswer, err)
		}
		var answer struct {
			ID     int32
			Return json.RawMessage
			Error  *struct{ Desc string }
		}
		switch {
		case json.Unmarshal(line, &answer) != nil || answer.ID != request.ID:
		case answer.Error != nil:
			return errors.New(answer.Error.Desc)
		default:
			return json.Unmarshal(answer.Return, result)
		}
	}
}
