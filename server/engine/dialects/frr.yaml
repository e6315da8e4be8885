# FRRouting's vtysh. It pages only when told to.
name: frr
escalate: enable
help_key: true
patterns:
  banner: ['^Hello, this is (FRRouting|Quagga)', '^FRRouting \d']
  user: ['\w[\w.-]*> ']
  privileged: ['\w[\w.-]*# ']
  config: ['\w[\w.-]*\(config[^()]*\)# ']
  error: ['% (Command incomplete|Ambiguous command|Configuration failed|Can''t )', '\w+ is not running$']
  refusal: ['% (\[\w+\] )?Unknown command: ']
samples:
  banner: ['Hello, this is FRRouting (version 8.4.4).']
  user: ['r1> ']
  privileged: ['r1# ']
  config: ['r1(config)# ', 'r1(config-router-af)# ']
  error: ['% Command incomplete: show', 'bgpd is not running']
  refusal: ['% Unknown command: x']
