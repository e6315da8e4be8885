module eve-iac.example/codegen

go 1.26.0

tool (
	eve-iac.example/codegen/protoc-gen-eveiac
	google.golang.org/grpc/cmd/protoc-gen-go-grpc
	google.golang.org/protobuf/cmd/protoc-gen-go
)

require google.golang.org/protobuf v1.36.12

require google.golang.org/grpc/cmd/protoc-gen-go-grpc v1.6.2 // indirect
