package eveiac

import (
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// statusError turns a gRPC status into one of the SDK's errors.
func statusError(err error, address string) error {
	failure := status.Convert(err)
	for _, detail := range failure.Details() {
		if info, isInfo := detail.(*errdetails.ErrorInfo); isInfo && info.GetDomain() == "eveiac" {
			recoverable := info.GetMetadata()["recoverable"] == "true"
			return typedError(Error{Code: codeNamed(info.GetReason()), Message: failure.Message(), Recoverable: recoverable})
		}
	}
	code, advice := meaningOf(failure.Code())
	return errorf(code, "the call to the agent at %s failed (%s); %s", address, failure.Message(), advice)
}

// meaningOf is for statuses that come from gRPC itself or from a proxy.
func meaningOf(code codes.Code) (ErrorCode, string) {
	switch code {
	case codes.Unavailable, codes.Unknown, codes.Canceled, codes.DeadlineExceeded:
		return ErrorCodeNoAgent, "check EVE_IAC_AGENT and `eve-iac agent status`; a call that was cut off may have taken effect"
	case codes.OutOfRange, codes.ResourceExhausted:
		return ErrorCodeLimitExceeded, "send a smaller request"
	case codes.Unimplemented:
		return ErrorCodeUnsupported, "the agent may be older than this client; restart it"
	case codes.Unauthenticated:
		return ErrorCodeUnauthenticated, "check EVE_IAC_TOKEN"
	case codes.PermissionDenied:
		return ErrorCodePermissionDenied, "check what EVE_IAC_TOKEN allows"
	}
	return ErrorCodeInternal, "see the agent's log"
}
