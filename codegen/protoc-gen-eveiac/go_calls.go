package main

import (
	"fmt"

	"google.golang.org/protobuf/compiler/protogen"
)

var goSyntax = syntax{
	field:  goGetter,
	number: "int64(%s.%s)",
	length: "int64(len(%s.%s))",
	or:     "cmp.Or(%s, %s)",
	sum:    "sum(request.%[2]s, func(step *wire.%[3]s) int64 { return %[1]s })",
}

func goGetter(field *protogen.Field) string {
	return "Get" + field.GoName + "()"
}

func writeGoCalls(plugin *protogen.Plugin, api *api) {
	out := newGoSource(plugin, "calls", api.files[0], "cmp", "context", "iter")
	for _, call := range api.calls {
		out.goMethodValue(call)
		out.goMethod(call)
	}
}

func (s source) goMethodValue(call call) {
	input, output := call.Input.GoIdent.GoName, call.Output.GoIdent.GoName
	s.line("\nvar %sMethod = &method[%[2]s, %[3]s, wire.%[2]s, wire.%[3]s]{", lowerFirst(call.GoName), input, output)
	s.line("path: %q,\ntoWire: %s.toWire,\nfromWire: %sFromWire,", call.path(), input, lowerFirst(output))
	if call.labPath != nil {
		s.line("lab: func(request *wire.%s) *wire.Lab { return request.%s },", input, call.joinLabPath(".", goGetter))
	}
	if call.budget != nil {
		s.line("budgetMs: func(request *wire.%s) int64 {\nreturn %s\n},", input, call.budget.spell(goSyntax, "request"))
	}
	if call.canFail {
		s.line("failure: func(result *%s) *Error { return result.Error },", output)
	}
	s.line("}\n")
}

func (s source) goMethod(call call) {
	input, output := call.Input.GoIdent.GoName, call.Output.GoIdent.GoName
	comment := commentLines(call.Comments)
	if len(comment) > 0 && comment[0] != "" {
		comment[0] = call.GoName + ": " + lowerFirst(comment[0])
	}
	option, passed := "", ""
	if call.canFail {
		option, passed = ", options ...CallOption", ", options..."
		comment = append(comment, "", "A result that failed comes with a [*ConsoleError], unless [WithoutCheck] is given.")
	}
	returns := map[string]string{
		"unary":        fmt.Sprintf("(*%s, error)", output),
		"serverStream": fmt.Sprintf("iter.Seq2[*%s, error]", output),
		"clientStream": fmt.Sprintf("(*ClientStream[%s, %s], error)", input, output),
		"bidiStream":   fmt.Sprintf("(*BidiStream[%s, %s], error)", input, output),
	}[call.shape()]
	argument := "request"
	if call.Desc.IsStreamingClient() {
		argument = "first"
	}
	s.goComment(comment)
	s.line("func (c *Client) %s(ctx context.Context, %s %s%s) %s {", call.GoName, argument, input, option, returns)
	s.line("return %sMethod.%s(ctx, c, %s%s)\n}", lowerFirst(call.GoName), call.shape(), argument, passed)
}
