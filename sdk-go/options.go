package eveiac

// Option configures a [Client].
type Option func(*clientOptions)

type clientOptions struct {
	agent, token, caFile, owner, binary string
	neverStart                          bool
}

// WithAgent names the agent: unix:PATH, http://HOST:PORT or https://HOST:PORT.
// By default it is EVE_IAC_AGENT, else the user's own.
func WithAgent(address string) Option { return func(o *clientOptions) { o.agent = address } }

// WithToken gives a bearer token. By default it is EVE_IAC_TOKEN.
func WithToken(token string) Option { return func(o *clientOptions) { o.token = token } }

// WithCAFile names the PEM certificates to trust for https://. By default it is EVE_IAC_CA_FILE, else the system's.
func WithCAFile(path string) Option { return func(o *clientOptions) { o.caFile = path } }

// WithOwner says how others see this client. By default it is the user and the program.
func WithOwner(label string) Option { return func(o *clientOptions) { o.owner = label } }

// WithBinary names the eve-iac that starts the user's own agent. By default it is the one on PATH.
func WithBinary(path string) Option { return func(o *clientOptions) { o.binary = path } }

// WithoutStartingAgent makes calls fail with a [*NoAgentError] when the user's own agent is not running.
func WithoutStartingAgent() Option { return func(o *clientOptions) { o.neverStart = true } }

// CallOption configures one call.
type CallOption func(*callOptions)

type callOptions struct{ unchecked bool }

// WithoutCheck returns a result that failed with a nil error. Look at its OK and Error fields.
func WithoutCheck() CallOption { return func(o *callOptions) { o.unchecked = true } }
