package eveiac

import "fmt"

func (e *Error) Error() string { return e.Code.String() + ": " + e.Message }

// NoAgentError means that the agent cannot be reached or started, or went away during the call.
type NoAgentError Error

func (e *NoAgentError) Error() string { return e.Unwrap().Error() }
func (e *NoAgentError) Unwrap() error { return (*Error)(e) }

// LabError means that the lab's files are missing or wrong.
type LabError Error

func (e *LabError) Error() string { return e.Unwrap().Error() }
func (e *LabError) Unwrap() error { return (*Error)(e) }

// RequestError means that the request is wrong or not allowed, or that the agent could not serve it.
type RequestError Error

func (e *RequestError) Error() string { return e.Unwrap().Error() }
func (e *RequestError) Unwrap() error { return (*Error)(e) }

// ConsoleError means that something failed on the console.
type ConsoleError struct {
	Code    ErrorCode
	Message string
	// Recoverable says whether repeating the call may succeed, with no risk of making a change twice.
	Recoverable bool
	// Output is what the console printed before the failure: the result's output, transcript or stdout.
	Output string
	// FailedStep is the step of a run that failed, from 0; -1 for any other call.
	FailedStep int
	// Result is the call's whole result, such as an [*ExecResult]. The call also returns it.
	Result any
}

func (e *ConsoleError) Error() string { return e.Unwrap().Error() }
func (e *ConsoleError) Unwrap() error {
	return &Error{Code: e.Code, Message: e.Message, Recoverable: e.Recoverable}
}

func consoleError(failure *Error, result, wireResult any) error {
	e := &ConsoleError{
		Code: failure.Code, Message: failure.Message, Recoverable: failure.Recoverable, FailedStep: -1, Result: result,
	}
	switch fields := wireResult.(type) {
	case interface{ GetOutput() string }:
		e.Output = fields.GetOutput()
	case interface{ GetTranscript() string }:
		e.Output = fields.GetTranscript()
	case interface{ GetStdout() string }:
		e.Output = fields.GetStdout()
	}
	if run, isRun := wireResult.(interface{ GetFailedStep() int32 }); isRun {
		e.FailedStep = int(run.GetFailedStep())
	}
	return e
}

func typedError(e Error) error {
	switch e.Code {
	case ErrorCodeNoAgent:
		return (*NoAgentError)(&e)
	case ErrorCodeInvalidLab:
		return (*LabError)(&e)
	}
	return (*RequestError)(&e)
}

func errorf(code ErrorCode, format string, arguments ...any) error {
	return typedError(Error{Code: code, Message: fmt.Sprintf(format, arguments...), Recoverable: code == ErrorCodeLimitExceeded})
}

// codeNamed allows for a newer agent, which may have codes that this SDK lacks.
func codeNamed(name string) (code ErrorCode) {
	if code.UnmarshalText([]byte(name)) != nil {
		return ErrorCodeInternal
	}
	return code
}
