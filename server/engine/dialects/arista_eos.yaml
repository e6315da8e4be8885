# Arista EOS.
name: arista_eos
pager_off: terminal length 0
escalate: enable
help_key: true
patterns:
  banner: ['^Arista ', '^Aboot ', '^Welcome to Arista Networks EOS']
  user: ['\w[\w.-]*(\(s\d\))?>']
  privileged: ['\w[\w.-]*(\((s\d|vrf:[\w-]+)\))?#']
  config: ['\w[\w.-]*(\((s\d|vrf:[\w-]+)\))?\(config[^()]*\)#']
  pager: ['^ --More-- ']
  error: ['% Invalid input( \(|$)', '% (Incomplete|Ambiguous|Unavailable) command']
  refusal: ['% Invalid input \(privileged mode required\)']
  text_block_end: ['EOF']
samples:
  banner: ['Arista vEOS-lab']
  user: ['sw>']
  privileged: ['sw#', 'sw(s1)#']
  config: ['sw(config-if-Et1)#', 'sw(s1)(config)#', 'sw(config-s-change)#']
  pager: [' --More-- ']
  error: ['% Invalid input', '% Unavailable command (not supported on this hardware platform)']
  refusal: ['% Invalid input (privileged mode required)']
  text_block_end: ['EOF']
