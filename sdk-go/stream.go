package eveiac

import (
	"context"
	"io"
	"iter"
	"sync"

	"google.golang.org/grpc"
)

// BidiStream is a call that sends and receives. One goroutine may send while another receives.
type BidiStream[Request, Result any] struct {
	send      func(Request) error
	closeSend func() error
	receive   func(options []CallOption) (*Result, error)
	cancel    context.CancelFunc
}

// Send sends one more request. It returns [io.EOF] once the call has ended, and Recv then says why.
func (s *BidiStream[Request, _]) Send(request Request) error { return s.send(request) }

// CloseSend tells the agent that no more requests follow.
func (s *BidiStream[_, _]) CloseSend() error { return s.closeSend() }

// Recv returns the next result, or [io.EOF] after the last.
func (s *BidiStream[_, Result]) Recv() (*Result, error) {
	result, err := s.receive(nil)
	if err != nil {
		s.cancel()
	}
	return result, err
}

// Close cancels the call, unless it has ended.
func (s *BidiStream[_, _]) Close() error {
	s.cancel()
	return nil
}

// ClientStream is a call that sends many requests and receives one result.
type ClientStream[Request, Result any] struct {
	stream  *BidiStream[Request, Result]
	options []CallOption
}

// Send sends one more request. It returns [io.EOF] once the call has ended, and CloseAndRecv then says why.
func (s *ClientStream[Request, _]) Send(request Request) error { return s.stream.Send(request) }

// CloseAndRecv tells the agent that no more requests follow, and returns its result.
func (s *ClientStream[_, Result]) CloseAndRecv() (*Result, error) {
	defer s.Close()
	if err := s.stream.CloseSend(); err != nil {
		return nil, err
	}
	return s.stream.receive(s.options)
}

// Close cancels the call, unless it has ended.
func (s *ClientStream[_, _]) Close() error { return s.stream.Close() }

// serverStream makes the call when the loop begins, and cancels it when the loop ends.
func (m *method[Request, Result, _, _]) serverStream(
	ctx context.Context, client *Client, request Request,
) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		stream, err := m.openStream(ctx, client, request, grpc.StreamDesc{ServerStreams: true})
		if err != nil {
			yield(nil, err)
			return
		}
		defer stream.Close()
		for {
			result, err := stream.Recv()
			if err == io.EOF || !yield(result, err) || err != nil {
				return
			}
		}
	}
}

func (m *method[Request, Result, _, _]) clientStream(
	ctx context.Context, client *Client, first Request, options ...CallOption,
) (*ClientStream[Request, Result], error) {
	stream, err := m.openStream(ctx, client, first, grpc.StreamDesc{ClientStreams: true})
	if err != nil {
		return nil, err
	}
	return &ClientStream[Request, Result]{stream, options}, nil
}

func (m *method[Request, Result, _, _]) bidiStream(
	ctx context.Context, client *Client, first Request,
) (*BidiStream[Request, Result], error) {
	return m.openStream(ctx, client, first, grpc.StreamDesc{ClientStreams: true, ServerStreams: true})
}

// openStream takes the first request, because that names the lab, which the headers need.
func (m *method[Request, Result, _, WireResult]) openStream(
	ctx context.Context, client *Client, first Request, shape grpc.StreamDesc,
) (*BidiStream[Request, Result], error) {
	encoded, err := m.encode(first)
	if err != nil {
		return nil, err
	}
	connection, err := client.connect(ctx)
	if err != nil {
		return nil, err
	}
	explain := func(err error) error {
		if err == nil || err == io.EOF {
			return err
		}
		return client.callError(ctx, err)
	}
	callCtx, cancel := m.callContext(ctx, client, encoded)
	call, err := connection.NewStream(callCtx, &shape, m.path)
	if err == nil {
		err = call.SendMsg(encoded)
	}
	if err != nil && err != io.EOF {
		cancel()
		return nil, explain(err)
	}
	noteVersion := sync.OnceFunc(func() {
		headers, _ := call.Header()
		client.noteVersion(headers)
	})
	send := func(request Request) error {
		encoded, err := m.encode(request)
		if err != nil {
			return err
		}
		return explain(call.SendMsg(encoded))
	}
	receive := func(options []CallOption) (*Result, error) {
		noteVersion()
		reply := new(WireResult)
		if err := call.RecvMsg(reply); err != nil {
			client.noteVersion(call.Trailer())
			return nil, explain(err)
		}
		return m.checked(reply, options)
	}
	return &BidiStream[Request, Result]{send, call.CloseSend, receive, cancel}, nil
}
