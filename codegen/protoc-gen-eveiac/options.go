package main

import (
	"fmt"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

const (
	optionsPath          = "eveiac/v1/options.proto"
	descriptorPath       = "google/protobuf/descriptor.proto"
	defaultTimeoutOption = "default_timeout"
)

// defaultTimeouts holds each field's default_timeout option, which is zero for a field that has none.
type defaultTimeouts map[*protogen.Field]int

func readDefaultTimeouts(plugin *protogen.Plugin) (defaultTimeouts, error) {
	declaring := plugin.FilesByPath[optionsPath]
	if declaring == nil || declaring.Desc.Extensions().ByName(defaultTimeoutOption) == nil {
		return nil, fmt.Errorf("%s must declare %s, which the deadlines come from", optionsPath, defaultTimeoutOption)
	}
	option := dynamicpb.NewExtensionType(declaring.Desc.Extensions().ByName(defaultTimeoutOption))
	timeouts := defaultTimeouts{}
	for _, file := range plugin.Files {
		for _, message := range file.Messages {
			for _, field := range message.Fields {
				timeout, err := optionOf(field, option)
				if err != nil {
					return nil, err
				}
				timeouts[field] = int(timeout.Uint())
			}
		}
	}
	return timeouts, nil
}

// optionOf decodes a field's options anew, because they were first decoded before this option was known.
func optionOf(field *protogen.Field, option protoreflect.ExtensionType) (protoreflect.Value, error) {
	known := &protoregistry.Types{}
	if err := known.RegisterExtension(option); err != nil {
		return protoreflect.Value{}, err
	}
	encoded, err := proto.Marshal(field.Desc.Options())
	if err != nil {
		return protoreflect.Value{}, err
	}
	options := &descriptorpb.FieldOptions{}
	err = proto.UnmarshalOptions{Resolver: known}.Unmarshal(encoded, options)
	return options.ProtoReflect().Get(option.TypeDescriptor()), err
}

// declaresOptions is true of the files that hold no part of the API that users see.
func declaresOptions(file *protogen.File) bool {
	return file.Desc.Path() == optionsPath || file.Desc.Path() == descriptorPath
}
