package eveiac

import (
	"context"
	"errors"
	"sync/atomic"
)

// Session is a lease on a console. Put its ID in requests, and close it when done.
type Session struct {
	client   *Client
	lab      *Lab
	node     string
	id       atomic.Pointer[string]
	isClosed atomic.Bool
}

// Session takes a lease on a console.
func (c *Client) Session(ctx context.Context, request OpenConsoleSessionRequest) (*Session, error) {
	opened, err := c.OpenConsoleSession(ctx, request)
	if err != nil {
		return nil, err
	}
	session := &Session{client: c, lab: request.Lab, node: opened.Node}
	session.rename(opened.SessionID)
	return session, nil
}

// Node returns the node's key.
func (s *Session) Node() string { return s.node }

// ID returns the current id. It changes when a call on the same client finds the lease ended and recovers it.
func (s *Session) ID() string { return *s.id.Load() }

// Close ends the lease. It is safe to call again, and when the agent has gone.
func (s *Session) Close() error {
	if s.isClosed.Load() {
		return nil
	}
	s.client.sessions.Delete(s.ID())
	// Not the caller's context, which has often ended by the time that deferred calls run.
	_, err := s.client.CloseConsoleSession(context.Background(), CloseConsoleSessionRequest{Lab: s.lab, SessionID: Ptr(s.ID())})
	if err != nil && !errors.As(err, new(*NoAgentError)) {
		return err
	}
	s.isClosed.Store(true)
	return nil
}

func (s *Session) rename(id string) {
	s.id.Store(&id)
	s.client.sessions.Store(id, s)
}

func (c *Client) followRecovery(request, result any) {
	type inSession interface{ GetSessionId() string }
	type recoverable interface {
		inSession
		GetRecovered() bool
	}
	before, wasInSession := request.(inSession)
	if after, mayRecover := result.(recoverable); wasInSession && mayRecover && after.GetRecovered() {
		if session, isOurs := c.sessions.LoadAndDelete(before.GetSessionId()); isOurs {
			session.(*Session).rename(after.GetSessionId())
		}
	}
}
