package main

import (
	"fmt"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// goValue describes one value of a field: its two types, and the formats that convert between them.
type goValue struct{ plain, wire, toWire, fromWire string }

func goValueOf(field *protogen.Field) goValue {
	same := func(name string) goValue { return goValue{name, name, "%s", "%s"} }
	checked := func(check string) string { return fmt.Sprintf("check.%s(%q, %%s)", check, goName(nameOf(field))) }
	switch field.Desc.Kind() {
	case protoreflect.MessageKind:
		name := field.Message.GoIdent.GoName
		return goValue{name, "*wire." + name, "(%s).toWire(check)", lowerFirst(name) + "FromWire(%s)"}
	case protoreflect.EnumKind:
		name := field.Enum.GoIdent.GoName
		return goValue{name, "wire." + name, "wire." + name + "(%s)", name + "(%s)"}
	case protoreflect.StringKind:
		return goValue{"string", "string", checked("text"), "%s"}
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return goValue{"int", "uint32", checked("uint32"), "int(%s)"}
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return goValue{"int", "int32", checked("int32"), "int(%s)"}
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return same("uint64")
	case protoreflect.BoolKind:
		return same("bool")
	case protoreflect.BytesKind:
		return same("[]byte")
	case protoreflect.FloatKind:
		return same("float32")
	case protoreflect.DoubleKind:
		return same("float64")
	}
	return same("int64")
}

func (v goValue) to(value string) string   { return fmt.Sprintf(v.toWire, value) }
func (v goValue) from(value string) string { return fmt.Sprintf(v.fromWire, value) }

func isInOneof(field *protogen.Field) bool {
	return field.Oneof != nil && !field.Oneof.Desc.IsSynthetic()
}

func (s source) goToWire(message *protogen.Message) {
	s.line("\nfunc (m %[1]s) toWire(check *checker) *wire.%[1]s {\nw := &wire.%[1]s{}", message.GoIdent.GoName)
	for _, field := range message.Fields {
		plain, wire, value := "m."+goName(nameOf(field)), "w."+field.GoName, goValueOf(field)
		converted := value.to(plain)
		if isGoPointer(field) {
			converted = value.to("*" + plain)
		}
		switch {
		case field.Desc.IsMap():
			key, item := goValueOf(field.Message.Fields[0]), goValueOf(field.Message.Fields[1])
			s.line("%s = map[%s]%s{}", wire, key.wire, item.wire)
			s.line("for key, item := range %s {\n%s[%s] = %s\n}", plain, wire, key.to("key"), item.to("item"))
		case field.Desc.IsList():
			s.line("for _, item := range %s {\n%[2]s = append(%[2]s, %s)\n}", plain, wire, value.to("item"))
		case isInOneof(field):
			s.line("if %s != nil {\ncheck.alone(%q, w.%s == nil)", plain, goName(nameOf(field)), field.Oneof.GoName)
			s.line("w.%s = &wire.%s{%s: %s}\n}", field.Oneof.GoName, field.GoIdent.GoName, field.GoName, converted)
		case field.Message != nil:
			s.line("if %s != nil {\n%s = %s\n}", plain, wire, value.to(plain))
		case isGoPointer(field):
			s.line("if %s != nil {\n%s = Ptr(%s)\n}", plain, wire, converted)
		default:
			s.line("%s = %s", wire, converted)
		}
	}
	s.line("return w\n}")
}

func (s source) goFromWire(message *protogen.Message) {
	name := message.GoIdent.GoName
	s.line("\nfunc %sFromWire(w *wire.%[2]s) (m %[2]s) {", lowerFirst(name), name)
	for _, field := range message.Fields {
		plain, wire, value := "m."+goName(nameOf(field)), "w.Get"+field.GoName+"()", goValueOf(field)
		converted := value.from(wire)
		if isGoPointer(field) {
			converted = "Ptr(" + converted + ")"
		}
		switch {
		case field.Desc.IsMap():
			key, item := goValueOf(field.Message.Fields[0]), goValueOf(field.Message.Fields[1])
			s.line("%s = %s{}", plain, goFieldType(field))
			s.line("for key, item := range %s {\n%s[%s] = %s\n}", wire, plain, key.from("key"), item.from("item"))
		case field.Desc.IsList():
			s.line("for _, item := range %s {\n%[2]s = append(%[2]s, %s)\n}", wire, plain, value.from("item"))
		case isInOneof(field):
			s.line("if _, isSet := w.%s.(*wire.%s); isSet {\n%s = %s\n}", field.Oneof.GoName, field.GoIdent.GoName, plain, converted)
		case isGoPointer(field):
			s.line("if w.%s != nil {\n%s = %s\n}", field.GoName, plain, converted)
		default:
			s.line("%s = %s", plain, converted)
		}
	}
	s.line("return m\n}")
}
