package eveiac

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	wire "eve-iac.example/eveiac/eveiacv1"
)

// deadlineGrace lets the agent's own timeout come first, with time left to connect to a console and to send a large result.
const deadlineGrace = 30 * time.Second

// method is what the generated code knows of an RPC. Its last three functions may be nil.
type method[Request, Result, WireRequest, WireResult any] struct {
	path     string
	toWire   func(Request, *checker) *WireRequest
	fromWire func(*WireResult) Result
	lab      func(*WireRequest) *wire.Lab
	// budgetMs is the longest that the agent may spend on a request; 0 if there is no telling.
	budgetMs func(*WireRequest) int64
	failure  func(*Result) *Error
}

func (m *method[Request, _, WireRequest, _]) encode(request Request) (*WireRequest, error) {
	var check checker
	encoded := m.toWire(request, &check)
	return encoded, check.err
}

// callContext adds the headers and the deadline.
func (m *method[_, _, WireRequest, _]) callContext(
	ctx context.Context, client *Client, request *WireRequest,
) (context.Context, context.CancelFunc) {
	headers := client.settings.headers
	if m.lab != nil {
		headers = append([]string{"x-eve-iac-lab", labKey(m.lab(request))}, headers...)
	}
	ctx = metadata.AppendToOutgoingContext(ctx, headers...)
	if m.budgetMs != nil {
		if budget := time.Duration(m.budgetMs(request)) * time.Millisecond; budget > 0 {
			return context.WithTimeout(ctx, budget+deadlineGrace)
		}
	}
	return context.WithCancel(ctx)
}

func (m *method[Request, Result, _, WireResult]) unary(
	ctx context.Context, client *Client, request Request, options ...CallOption,
) (*Result, error) {
	encoded, err := m.encode(request)
	if err != nil {
		return nil, err
	}
	connection, err := client.connect(ctx)
	if err != nil {
		return nil, err
	}
	callCtx, cancel := m.callContext(ctx, client, encoded)
	defer cancel()
	reply := new(WireResult)
	if client.isVersionKnown.Load() {
		err = connection.Invoke(callCtx, m.path, encoded, reply)
	} else {
		var headers, trailers metadata.MD
		err = connection.Invoke(callCtx, m.path, encoded, reply, grpc.Header(&headers), grpc.Trailer(&trailers))
		client.noteVersion(metadata.Join(headers, trailers))
	}
	if err != nil {
		return nil, client.callError(ctx, err)
	}
	client.followRecovery(encoded, reply)
	return m.checked(reply, options)
}

func (m *method[_, Result, _, WireResult]) checked(reply *WireResult, options []CallOption) (*Result, error) {
	result := Ptr(m.fromWire(reply))
	if m.failure == nil || m.failure(result) == nil {
		return result, nil
	}
	var chosen callOptions
	for _, option := range options {
		option(&chosen)
	}
	if chosen.unchecked {
		return result, nil
	}
	return result, consoleError(m.failure(result), result, reply)
}
