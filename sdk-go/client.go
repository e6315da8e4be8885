package eveiac

import (
	"context"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
)

const (
	// maxResultBytes is room for the largest result: 64 MiB each of output and raw output.
	maxResultBytes = 160 << 20
	// windowBytes spares a large result hundreds of window updates, and a small one a ping that measures the link.
	windowBytes = 16 << 20
	// pingInterval is how soon a frozen agent is noticed during a long wait.
	pingInterval = 20 * time.Second
)

// Client is a connection to an agent, made on first use. Goroutines may share it. No call is ever retried.
type Client struct {
	settings   *settings
	connection atomic.Pointer[grpc.ClientConn]
	// connecting is a lock that a caller whose context ends can stop waiting for.
	connecting      chan struct{}
	isClosed        atomic.Bool
	versionReported sync.Once
	// isVersionKnown spares later calls on a connection the copying of their headers.
	isVersionKnown atomic.Bool
	// sessions maps the id of each open session to its *Session.
	sessions sync.Map
}

// NewClient checks the options and the environment. It does not connect.
func NewClient(options ...Option) (*Client, error) {
	var chosen clientOptions
	for _, option := range options {
		option(&chosen)
	}
	settings, err := readSettings(chosen)
	if err != nil {
		return nil, err
	}
	return &Client{settings: settings, connecting: make(chan struct{}, 1)}, nil
}

// Address returns where the agent listens.
func (c *Client) Address() string { return c.settings.address }

// Close cancels the calls in flight and disconnects. The agent keeps running.
func (c *Client) Close() error {
	c.isClosed.Store(true)
	c.connecting <- struct{}{}
	defer func() { <-c.connecting }()
	if connection := c.connection.Swap(nil); connection != nil {
		return connection.Close()
	}
	return nil
}

func (c *Client) connect(ctx context.Context) (*grpc.ClientConn, error) {
	if connection := c.connection.Load(); connection != nil && connection.GetState() == connectivity.Ready {
		return connection, nil
	}
	select {
	case c.connecting <- struct{}{}:
		defer func() { <-c.connecting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.isClosed.Load() {
		return nil, errClosed()
	}
	if connection := c.connection.Load(); connection != nil && connection.GetState() == connectivity.Ready {
		return connection, nil
	}
	c.isVersionKnown.Store(false)
	if local := c.settings.local; local != nil {
		if err := local.find(ctx); err != nil {
			return nil, contextErrorOr(ctx, err)
		}
	}
	return c.usableConnection()
}

// usableConnection replaces one that has failed, which would refuse calls until its backoff ends.
func (c *Client) usableConnection() (*grpc.ClientConn, error) {
	if old := c.connection.Load(); old != nil {
		if old.GetState() != connectivity.TransientFailure {
			return old, nil
		}
		old.Close()
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(c.settings.credentials),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResultBytes)),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(4 * windowBytes),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingInterval}),
		grpc.WithDisableRetry(),
		grpc.WithNoProxy(),
	}
	if local := c.settings.local; local != nil {
		options = append(options, grpc.WithContextDialer(local.dial))
	}
	connection, err := grpc.NewClient(c.settings.target, options...)
	c.connection.Store(connection)
	if err != nil {
		return nil, statusError(err, c.Address())
	}
	return connection, nil
}

// callError explains a failed call. ctx is the caller's own, without the SDK's deadline.
func (c *Client) callError(ctx context.Context, err error) error {
	if c.isClosed.Load() {
		return errClosed()
	}
	return contextErrorOr(ctx, statusError(err, c.Address()))
}

func contextErrorOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// The agent is told the deadline, and its answer can come before the context's timer.
	if deadline, isSet := ctx.Deadline(); isSet && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return err
}

func errClosed() error {
	return errorf(ErrorCodeInvalidArgument, "this client is closed; make a new one")
}

func (c *Client) noteVersion(headers metadata.MD) {
	versions := headers["x-eve-iac-version"]
	c.isVersionKnown.Store(len(versions) > 0)
	if len(versions) > 0 && versions[0] != Version {
		c.versionReported.Do(func() {
			const advice = "restart the agent (`eve-iac agent stop`) when its consoles are free"
			log.Printf("eve-iac: the agent is version %s and this client is %s; %s", versions[0], Version, advice)
		})
	}
}
