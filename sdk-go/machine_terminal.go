package eveiac

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
)

// Terminal is a shell in a guest. It is killed when this is closed or collected, or its client ends.
// One goroutine may send while another expects.
type Terminal struct {
	client   *Client
	target   TerminalTarget
	hangUp   context.CancelFunc
	isClosed atomic.Bool
}

// Terminal starts a fresh shell on a terminal of 120 by 32. As with a dial, ctx covers only the start.
func (m *Machine) Terminal(ctx context.Context) (*Terminal, error) {
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	request := OpenMachineTerminalRequest{Machine: &m.target}
	stream, err := openMachineTerminalMethod.openStream(life, m.client, request, grpc.StreamDesc{ServerStreams: true})
	var opened *OpenMachineTerminalResponse
	if err == nil {
		opened, err = stream.Recv()
	}
	if err != nil {
		hangUp()
		return nil, contextErrorOr(ctx, err)
	}
	terminal := &Terminal{client: m.client, target: TerminalTarget{m.target.Lab, opened.TerminalID}, hangUp: hangUp}
	runtime.AddCleanup(terminal, func(hangUp context.CancelFunc) { hangUp() }, hangUp)
	return terminal, nil
}

// Send types these keys, and no Enter.
func (t *Terminal) Send(ctx context.Context, keys []byte) error {
	defer runtime.KeepAlive(t)
	_, err := t.client.SendMachineTerminal(ctx, SendMachineTerminalRequest{Terminal: &t.target, Keys: keys})
	return err
}

// SendLine types the text and Enter.
func (t *Terminal) SendLine(ctx context.Context, text string) error {
	return t.Send(ctx, []byte(text+"\r"))
}

// Expect consumes and returns the raw text through a regexp's match. A timeout of 0 is 10 s.
// Running out gives a [*ConsoleError], whose Output is the unmatched tail, and consumes nothing.
func (t *Terminal) Expect(ctx context.Context, pattern string, timeout time.Duration) (string, error) {
	defer runtime.KeepAlive(t)
	timeoutMs, err := milliseconds(timeout)
	if err != nil {
		return "", err
	}
	request := ExpectMachineTerminalRequest{Terminal: &t.target, Pattern: pattern, TimeoutMs: timeoutMs}
	found, err := t.client.ExpectMachineTerminal(ctx, request)
	if err != nil {
		return "", err
	}
	return found.Output, nil
}

// Read consumes and returns the text that has come so far, without waiting.
func (t *Terminal) Read(ctx context.Context) (string, error) {
	defer runtime.KeepAlive(t)
	unread, err := t.client.ReadMachineTerminal(ctx, ReadMachineTerminalRequest{Terminal: &t.target})
	if err != nil {
		return "", err
	}
	return unread.Output, nil
}

// Resize changes the terminal's size.
func (t *Terminal) Resize(ctx context.Context, cols, rows int) error {
	defer runtime.KeepAlive(t)
	_, err := t.client.ResizeMachineTerminal(ctx, ResizeMachineTerminalRequest{Terminal: &t.target, Cols: cols, Rows: rows})
	return err
}

// Close kills the shell and its jobs. It is safe to call again, and when the agent has gone.
func (t *Terminal) Close() error {
	if t.isClosed.Swap(true) {
		return nil
	}
	defer t.hangUp()
	_, err := t.client.CloseMachineTerminal(context.Background(), CloseMachineTerminalRequest{Terminal: &t.target})
	if errors.As(err, new(*NoAgentError)) {
		return nil
	}
	return err
}
