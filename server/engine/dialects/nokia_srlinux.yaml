# Nokia SR Linux. The mode shows only in the line above the prompt.
name: nokia_srlinux
help_key: true
patterns:
  banner: ['Welcome to (Nokia )?SR Linux', '^Welcome to the srlinux CLI']
  privileged: ['[A-D]:([\w.-]+@)?[\w.-]+# ']
  header: ['--\{.*\}--\[.*\]--']
  config_header: ['--\{.*\bcandidate\b.*\}--\[.*\]--']
  error: ['(Parsing error|Error): \S']
samples:
  banner: ['Welcome to the srlinux CLI.']
  privileged: ['A:srl1# ', 'A:admin@srl1# ']
  header: ['--{ running }--[  ]--', '--{ [FACTORY] + state }--[ system ]--']
  config_header: ['--{ * candidate private private-admin }--[ interface ethernet-1/1 ]--']
  error: ['Parsing error: Unknown token ''x''.']
