// A CI check of the example lab. Run it with go test; LAB names a copy of that lab elsewhere.
package lab_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"eve-iac.example/eveiac"
)

func connect(t *testing.T) (*eveiac.Client, *eveiac.Lab) {
	packed, err := eveiac.PackLab(cmp.Or(os.Getenv("LAB"), "../../examples/lab"))
	check(t, err)
	client, err := eveiac.NewClient()
	check(t, err)
	t.Cleanup(func() { client.Close() })
	return client, packed.Lab
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryRouterAnswers(t *testing.T) {
	client, lab := connect(t)
	request := eveiac.ExecConsoleManyRequest{Lab: lab, All: true, Command: eveiac.Ptr("show version"), Wake: true}
	many, err := client.ExecConsoleMany(t.Context(), request)
	check(t, err)
	for _, result := range many.Results {
		if !result.OK || !strings.Contains(result.Output, "uptime") {
			t.Errorf("%s: %v\n%s", result.Node, result.Error, result.Output)
		}
	}
}

func TestANewLoopbackAnswersPings(t *testing.T) {
	client, lab := connect(t)
	ctx, node := t.Context(), eveiac.Ptr("core1")
	session, err := client.Session(ctx, eveiac.OpenConsoleSessionRequest{Lab: lab, Node: node, Mode: eveiac.SessionModeExclusive})
	check(t, err)
	defer session.Close()
	exec := func(command string) string {
		request := eveiac.ExecConsoleRequest{Lab: lab, Node: node, SessionID: eveiac.Ptr(session.ID()), Command: &command}
		result, err := client.ExecConsole(ctx, request)
		check(t, err)
		return result.Output
	}

	_, err = client.WaitConsole(ctx, eveiac.WaitConsoleRequest{Lab: lab, Node: node, SessionID: eveiac.Ptr(session.ID()),
		Pattern: eveiac.Ptr(`Router[#>]`), TimeoutMs: eveiac.Ptr(180_000), Wake: true})
	check(t, err)
	// A privileged command makes the agent enable, with the lab's password.
	exec("show running-config")
	steps := []eveiac.ConsoleRunStep{
		{Expect: eveiac.Ptr(`#`), Send: eveiac.Ptr("configure terminal")},
		{Expect: eveiac.Ptr(`\(config\)#`), Send: eveiac.Ptr("interface Loopback1")},
		{Expect: eveiac.Ptr(`\(config-if\)#`), Send: eveiac.Ptr("ip address 198.51.100.1 255.255.255.255")},
		{Expect: eveiac.Ptr(`\(config-if\)#`), Send: eveiac.Ptr("end")},
		{Expect: eveiac.Ptr(`Router#`)},
	}
	_, err = client.RunConsole(ctx, eveiac.RunConsoleRequest{Lab: lab, Node: node, SessionID: eveiac.Ptr(session.ID()), Steps: steps})
	check(t, err)
	if output := exec("ping 198.51.100.1"); !strings.Contains(output, "Success rate is 100 percent") {
		t.Error(output)
	}
}
