package main

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
)

var pythonSyntax = syntax{
	field:  nameOf,
	number: "%s.%s",
	length: "len(%s.%s)",
	or:     "%s or %s",
	sum:    "sum(%[1]s for step in request.%[2]s)",
}

func writePythonCalls(plugin *protogen.Plugin, api *api) {
	out := newSource(plugin, pythonPackage+"calls.py", "#")
	out.line("\"\"\"One method for each RPC.\"\"\"\n\nfrom collections import abc\n")
	out.line("from eveiac._async_transport import AsyncTransport\nfrom eveiac._method import Method")
	out.line("from eveiac._transport import Transport\nfrom eveiac.v1 import types\n\n__tracebackhide__ = True\n")
	for _, call := range api.calls {
		out.line("%s = Method(\n    %q,", pythonConstant(call), call.path())
		out.line("    types.%s,\n    types.%s,", exportedName(call.Input), exportedName(call.Output))
		if call.labPath != nil {
			out.line("    lab=lambda request: request.%s,", call.joinLabPath(".", nameOf))
		}
		if call.budget != nil {
			out.line("    budget_ms=lambda request: %s,", call.budget.spell(pythonSyntax, "request"))
		}
		out.line(")")
	}
	for _, flavour := range []string{"", "Async"} {
		out.line("\n\nclass %[1]sCalls:\n    _transport: %[1]sTransport", flavour)
		for _, call := range api.calls {
			out.pythonMethod(call, flavour)
		}
	}
}

func (s source) pythonMethod(call call, flavour string) {
	argument, input, output := "request", "types."+exportedName(call.Input), "types."+exportedName(call.Output)
	if call.Desc.IsStreamingClient() {
		argument, input = "requests", fmt.Sprintf("abc.%sIterable[%s]", flavour, input)
	}
	async, await := "", ""
	switch {
	case call.Desc.IsStreamingServer() && flavour == "":
		output = fmt.Sprintf("abc.Generator[%s, None, None]", output)
	case call.Desc.IsStreamingServer():
		output = fmt.Sprintf("abc.AsyncGenerator[%s, None]", output)
	case flavour != "":
		async, await = "async ", "await "
	}
	option, passed, comment := "", "", commentLines(call.Comments)
	if call.canFail {
		option, passed = ", *, check: bool = True", ", check"
		comment = append(comment, "", "A result that failed raises ConsoleError, unless check is False.")
	}
	s.line("\n    %sdef %s(self, %s: %s%s) -> %s:", async, snakeCase(call.GoName), argument, input, option, output)
	s.docstring("        ", comment)
	s.line("        return %sself._transport.%s(%s, %s%s)", await, snakeCase(call.shape()), pythonConstant(call), argument, passed)
}

func pythonConstant(call call) string {
	return "_" + strings.ToUpper(snakeCase(call.GoName))
}
