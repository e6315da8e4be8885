package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
)

// api is what every language needs to know of the protos.
type api struct {
	files []*protogen.File
	calls []call
}

type call struct {
	*protogen.Method
	file *protogen.File
	// labPath leads from the request to its Lab, and is empty if it has none.
	labPath []*protogen.Field
	// budget is nil for a call with no deadline.
	budget *budget
	// canFail means that the call has one result, which may report a failure.
	canFail bool
}

func readAPI(plugin *protogen.Plugin) (*api, error) {
	api := &api{}
	defaults, err := readDefaultTimeouts(plugin)
	if err != nil {
		return nil, err
	}
	for _, file := range plugin.Files {
		if declaresOptions(file) {
			continue
		}
		if !file.Generate {
			return nil, fmt.Errorf("%s is outside the API; declare the types that you need in proto/", file.Desc.Path())
		}
		if err := refuseNested(file); err != nil {
			return nil, err
		}
		api.files = append(api.files, file)
		for _, service := range file.Services {
			for _, method := range service.Methods {
				if slices.ContainsFunc(api.calls, func(other call) bool { return other.GoName == method.GoName }) {
					return nil, fmt.Errorf("two services have %s, but they share one client; rename one", method.GoName)
				}
				api.calls = append(api.calls, call{
					Method:  method,
					file:    file,
					labPath: pathToLab(method.Input),
					budget:  budgetOf(method, defaults),
					canFail: !method.Desc.IsStreamingServer() && hasError(method.Output),
				})
			}
		}
	}
	return api, nil
}

func refuseNested(file *protogen.File) error {
	isDeclared := func(nested *protogen.Message) bool { return !nested.Desc.IsMapEntry() }
	for _, message := range file.Messages {
		if len(message.Enums) > 0 || slices.ContainsFunc(message.Messages, isDeclared) {
			return fmt.Errorf("%s declares a type inside itself; move that to the top level", message.Desc.Name())
		}
	}
	return nil
}

// pathToLab also looks one message down, where a stream's opening message keeps the lab.
func pathToLab(request *protogen.Message) []*protogen.Field {
	if lab := fieldOfType(request, "Lab"); lab != nil {
		return []*protogen.Field{lab}
	}
	for _, field := range request.Fields {
		if isSingleMessage(field) {
			if lab := fieldOfType(field.Message, "Lab"); lab != nil {
				return []*protogen.Field{field, lab}
			}
		}
	}
	return nil
}

func hasError(result *protogen.Message) bool {
	field := fieldOfType(result, "Error")
	return field != nil && nameOf(field) == "error"
}

func fieldOfType(message *protogen.Message, typeName string) *protogen.Field {
	for _, field := range message.Fields {
		if isSingleMessage(field) && field.Message.GoIdent.GoName == typeName {
			return field
		}
	}
	return nil
}

func isSingleMessage(field *protogen.Field) bool {
	return field.Message != nil && !field.Desc.IsList() && !field.Desc.IsMap()
}

func (c call) path() string {
	return fmt.Sprintf("/%s/%s", c.Parent.Desc.FullName(), c.Desc.Name())
}

// shape names the method of each SDK's transport that makes the call.
func (c call) shape() string {
	switch client, server := c.Desc.IsStreamingClient(), c.Desc.IsStreamingServer(); {
	case client && server:
		return "bidiStream"
	case client:
		return "clientStream"
	case server:
		return "serverStream"
	}
	return "unary"
}

// joinLabPath spells each field on the way to the Lab with `spell`.
func (c call) joinLabPath(separator string, spell func(*protogen.Field) string) string {
	var parts []string
	for _, field := range c.labPath {
		parts = append(parts, spell(field))
	}
	return strings.Join(parts, separator)
}
