package main

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
)

const typeScriptFolder = "sdk-ts/src/generated/"

var typeScriptSyntax = syntax{
	field:  nameOf,
	number: "(%s.%s ?? 0)",
	length: "%s.%s.length",
	or:     "%s || %s",
	sum:    "request.%[2]s.reduce((sum, step) => sum + (%[1]s), 0)",
}

func writeTypeScriptTypes(plugin *protogen.Plugin, api *api) {
	out := newSource(plugin, typeScriptFolder+"types.ts", "//")
	for _, file := range api.files {
		out.line("export {")
		for _, enum := range file.Enums {
			out.line("  %s,", enum.Desc.Name())
		}
		for _, message := range file.Messages {
			out.line("  %s as %s,", message.Desc.Name(), exportedName(message))
		}
		out.line("} from %q;", typeScriptModule(file))
	}
}

func writeTypeScriptCalls(plugin *protogen.Plugin, api *api) {
	out := newSource(plugin, typeScriptFolder+"calls.ts", "//")
	out.line(`import type * as call from "../call.js";`)
	out.line(`import type { Transport } from "../transport.js";`)
	out.line(`import * as types from "./types.js";`)
	for _, file := range api.files {
		for _, service := range file.Services {
			out.line("import { %sService } from %q;", service.GoName, typeScriptModule(file))
		}
	}
	for _, call := range api.calls {
		name, input := lowerFirst(call.GoName), exportedName(call.Input)
		out.line("\nconst %s: call.Method<types.%s, types.%s> = {", name, input, exportedName(call.Output))
		out.line("  ...%sService.%s,\n  complete: types.%s.fromPartial,", call.Parent.GoName, name, input)
		if call.labPath != nil {
			out.line("  lab: (request) => request.%s,", call.joinLabPath("?.", nameOf))
		}
		if call.budget != nil {
			out.line("  budgetMs: (request) => %s,", call.budget.spell(typeScriptSyntax, "request"))
		}
		if call.canFail {
			out.line("  failure: (result) => result.error,")
		}
		out.line("};")
	}
	out.line("\n/** One method for each RPC. */\nexport abstract class Calls {")
	out.line("  protected abstract readonly transport: Transport;")
	for _, call := range api.calls {
		out.typeScriptMethod(call)
	}
	out.line("}")
}

func (s source) typeScriptMethod(call call) {
	argument, input, fallback := "request", fmt.Sprintf("call.Input<types.%s>", exportedName(call.Input)), ""
	if call.Desc.IsStreamingClient() {
		argument, input = "requests", fmt.Sprintf("call.Source<%s>", input)
	} else if len(call.Input.Fields) == 0 {
		fallback = " = {}"
	}
	output, options, comment := "Promise<types.%s>", "CallOptions", commentLines(call.Comments)
	if call.Desc.IsStreamingServer() {
		output = "AsyncGenerator<types.%s, void>"
	}
	if call.canFail {
		options = "CheckedCallOptions"
		comment = append(comment, "@throws ConsoleError if the result failed, unless `check` is false.")
	}
	name := lowerFirst(call.GoName)
	s.line("\n  /**\n   * %s\n   */", strings.ReplaceAll(strings.Join(comment, "\n   * "), "*/", `*\/`))
	s.line("  %s(%s: %s%s, options?: call.%s): "+output+" {", name, argument, input, fallback, options, exportedName(call.Output))
	s.line("    return this.transport.%s(%s, %s, options);\n  }", call.shape(), name, argument)
}

func typeScriptModule(file *protogen.File) string {
	return "./" + strings.TrimSuffix(file.Desc.Path(), ".proto") + ".js"
}
