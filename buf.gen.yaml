# Run codegen/generate, which installs these plugins at their pinned versions.
version: v2
managed:
  enabled: true
  override:
    - {file_option: go_package, value: "eve-iac.example/eveiac/eveiacv1;eveiacv1"}
plugins:
  - protoc_builtin: python
    protoc_path: [.tools/codegen/bin/python, -m, grpc_tools.protoc]
    out: sdk-python/src
  - local: codegen/node_modules/.bin/protoc-gen-ts_proto
    out: sdk-ts/src/generated
    strategy: all
    opt:
      - snakeToCamel=false
      - outputServices=grpc-js
      - env=node
      - stringEnums=true
      - enumsAsLiterals=true
      - removeEnumPrefix=true
      - outputJsonMethods=false
      - useExactTypes=false
      - emitImportedFiles=false
      - exportCommonSymbols=false
      - importSuffix=.js
      - annotateFilesWithVersion=false
  - local: .tools/codegen/bin/protoc-gen-go
    out: sdk-go
    opt: module=eve-iac.example/eveiac
  - local: .tools/codegen/bin/protoc-gen-go-grpc
    out: sdk-go
    opt: module=eve-iac.example/eveiac
  - local: .tools/codegen/bin/protoc-gen-eveiac
    out: .
    strategy: all
