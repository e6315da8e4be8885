package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var goInitialisms = []string{"cpu", "gid", "id", "ok", "pid", "ttl", "uid", "url"}

// writeGoTypes writes plain structs, which unlike protobuf's may be copied and take untyped constants.
func writeGoTypes(plugin *protogen.Plugin, api *api) {
	for _, file := range api.files {
		out := newGoSource(plugin, stem(file.Desc.Path()), file)
		for _, enum := range file.Enums {
			out.goEnum(enum)
		}
		for _, message := range file.Messages {
			out.goStruct(message)
			out.goToWire(message)
			out.goFromWire(message)
		}
	}
}

func newGoSource(plugin *protogen.Plugin, name string, file *protogen.File, imports ...string) source {
	out := newSource(plugin, "sdk-go/"+name+".gen.go", "//")
	out.line("\npackage eveiac\n\nimport (")
	for _, path := range imports {
		out.line("%q", path)
	}
	out.line("\nwire %s\n)", file.GoImportPath)
	return out
}

func (s source) goComment(lines []string) {
	for _, line := range lines {
		s.line("// %s", line)
	}
}

func (s source) goEnum(enum *protogen.Enum) {
	name := enum.GoIdent.GoName
	s.P()
	s.goComment(commentLines(enum.Comments))
	s.line("type %s int32\n\nconst (", name)
	for _, value := range enum.Values {
		s.goComment(commentLines(value.Comments))
		s.line("%s%s %s = %d", name, goName(shortName(value)), name, value.Desc.Number())
	}
	s.line(`)

// String returns the name in lower case, as the command line prints it.
func (e %[1]s) String() string { return enumName(wire.%[1]s_name, %[2]q, e) }

// MarshalText returns the name in lower case.
func (e %[1]s) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText takes the name in either case.
func (e *%[1]s) UnmarshalText(text []byte) error { return parseEnum(wire.%[1]s_value, %[2]q, text, e) }`,
		name, strings.ToUpper(snakeCase(name))+"_")
}

func (s source) goStruct(message *protogen.Message) {
	s.P()
	s.goComment(commentLines(message.Comments))
	s.line("type %s struct {", message.GoIdent.GoName)
	for _, field := range message.Fields {
		s.goComment(commentLines(field.Comments))
		s.line("%s %s `json:%q`", goName(nameOf(field)), goFieldType(field), nameOf(field))
	}
	s.line("}")
}

func goFieldType(field *protogen.Field) string {
	switch {
	case field.Desc.IsMap():
		return fmt.Sprintf("map[%s]%s", goValueOf(field.Message.Fields[0]).plain, goValueOf(field.Message.Fields[1]).plain)
	case field.Desc.IsList():
		return "[]" + goValueOf(field).plain
	case isGoPointer(field):
		return "*" + goValueOf(field).plain
	}
	return goValueOf(field).plain
}

func isGoPointer(field *protogen.Field) bool {
	return field.Desc.HasPresence() && field.Desc.Kind() != protoreflect.BytesKind
}

func goName(snake string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(strings.ToLower(snake), "_") {
		if slices.Contains(goInitialisms, word) {
			name.WriteString(strings.ToUpper(word))
		} else {
			name.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return name.String()
}
