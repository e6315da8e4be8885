# The Virtual PC Simulator. `?` is an ordinary command there.
name: vpcs
outranks: [cisco_ios, cisco_asa, aruba_cx, frr]
help_key: false
commands:
  renames: [pcname]
patterns:
  banner: ['^Welcome to Virtual PC Simulator']
  user: ['(PC-?\d+|VPCS?\d*(\[\d\])?)> ']
  error: ['Bad command: ', 'Invalid (address|options|ID|gateway)']
samples:
  banner: ['Welcome to Virtual PC Simulator, version 0.8.3']
  user: ['PC1> ', 'VPCS> ', 'VPCS[1]> ']
  error: ['Bad command: "x". Use ? for help.']
