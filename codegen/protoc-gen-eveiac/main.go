// protoc-gen-eveiac writes the layer of each SDK that users touch: a method for every RPC, and the exported types.
package main

import (
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	protogen.Options{}.Run(func(plugin *protogen.Plugin) error {
		plugin.SupportedFeatures = uint64(pluginpb.CodeGeneratorResponse_FEATURE_PROTO3_OPTIONAL)
		model, err := readAPI(plugin)
		if err != nil {
			return err
		}
		for _, write := range []func(*protogen.Plugin, *api){
			writePythonStubs, writePythonTypes, writePythonCalls,
			writeTypeScriptTypes, writeTypeScriptCalls,
			writeGoTypes, writeGoCalls,
		} {
			write(plugin, model)
		}
		return nil
	})
}
