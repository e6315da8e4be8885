package main

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const pythonPackage = "sdk-python/src/eveiac/v1/"

// writePythonTypes gathers every message in one module, with the enums as IntEnums.
func writePythonTypes(plugin *protogen.Plugin, api *api) {
	newSource(plugin, pythonPackage+"__init__.py", "#")
	out := newSource(plugin, pythonPackage+"types.py", "#")
	out.line("\"\"\"The API's messages and enums.\"\"\"\n\nfrom eveiac._enum import ApiEnum")
	var names []string
	for _, file := range api.files {
		for _, message := range file.Messages {
			out.line("from eveiac.v1.%s_pb2 import %s as %s", stem(file.Desc.Path()), message.Desc.Name(), exportedName(message))
			names = append(names, exportedName(message))
		}
	}
	for _, file := range api.files {
		for _, enum := range file.Enums {
			out.line("\n\nclass %s(ApiEnum):", enum.Desc.Name())
			out.docstring("    ", commentLines(enum.Comments))
			for _, value := range enum.Values {
				out.line("    %s = %d", shortName(value), value.Desc.Number())
				out.docstring("    ", commentLines(value.Comments))
			}
			names = append(names, enum.GoIdent.GoName)
		}
	}
	out.line("\n\n__all__ = [\n    \"%s\",\n]", strings.Join(names, "\",\n    \""))
}

// writePythonStubs types enum fields as int. mypy-protobuf gives each a NewType, which would refuse an IntEnum.
func writePythonStubs(plugin *protogen.Plugin, api *api) {
	for _, file := range api.files {
		out := newSource(plugin, pythonPackage+stem(file.Desc.Path())+"_pb2.pyi", "#")
		out.line("import builtins\nfrom collections import abc\n\nimport google.protobuf.descriptor\nimport google.protobuf.message")
		out.line("from google.protobuf.internal import containers as _containers\n")
		for _, other := range api.files {
			out.line("from eveiac.v1 import %s_pb2", stem(other.Desc.Path()))
		}
		out.line("\nDESCRIPTOR: google.protobuf.descriptor.FileDescriptor")
		for _, message := range file.Messages {
			out.pythonStub(message)
		}
	}
}

func (s source) pythonStub(message *protogen.Message) {
	s.line("\nclass %s(google.protobuf.message.Message):", message.Desc.Name())
	s.docstring("    ", commentLines(message.Comments))
	parameters := []string{"self"}
	if len(message.Fields) > 0 {
		parameters = append(parameters, "*")
	}
	for _, field := range message.Fields {
		held, given := pythonFieldTypes(field)
		s.line("    %s: %s", nameOf(field), held)
		s.docstring("    ", commentLines(field.Comments))
		parameters = append(parameters, fmt.Sprintf("%s: %s | None = ...", nameOf(field), given))
	}
	s.line("    def __init__(\n        %s,\n    ) -> None: ...", strings.Join(parameters, ",\n        "))
}

// pythonFieldTypes returns what the attribute holds, and what the constructor takes.
func pythonFieldTypes(field *protogen.Field) (held, given string) {
	if field.Desc.IsMap() {
		pair := pythonType(field.Message.Fields[0]) + ", " + pythonType(field.Message.Fields[1])
		return "abc.MutableMapping[" + pair + "]", "abc.Mapping[" + pair + "]"
	}
	item := pythonType(field)
	switch {
	case !field.Desc.IsList():
		return item, item
	case field.Message != nil:
		return "_containers.RepeatedCompositeFieldContainer[" + item + "]", "abc.Iterable[" + item + "]"
	}
	return "_containers.RepeatedScalarFieldContainer[" + item + "]", "abc.Iterable[" + item + "]"
}

func pythonType(field *protogen.Field) string {
	switch field.Desc.Kind() {
	case protoreflect.MessageKind:
		return fmt.Sprintf("%s_pb2.%s", stem(field.Message.Location.SourceFile), field.Message.Desc.Name())
	case protoreflect.BoolKind:
		return "builtins.bool"
	case protoreflect.StringKind:
		return "builtins.str"
	case protoreflect.BytesKind:
		return "builtins.bytes"
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return "builtins.float"
	}
	return "builtins.int"
}

func (s source) docstring(indent string, lines []string) {
	text := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(strings.Join(lines, "\n"+indent))
	s.line(`%s"""%s"""`, indent, strings.ReplaceAll(text, indent+"\n", "\n"))
}
