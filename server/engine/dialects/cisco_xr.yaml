# Cisco IOS XR.
name: cisco_xr
outranks: [cisco_ios, arista_eos]
pager_off: terminal length 0
help_key: true
patterns:
  banner: ['^Cisco IOS XR Software']
  privileged: ['(RP|DRP|LC)/\d+/\w+/CPU\d+:[\w.-]+(\(admin\))?# ?', 'sysadmin-vm:\w+# ?']
  config: ['(RP|DRP|LC)/\d+/\w+/CPU\d+:[\w.-]*\((admin-)?config[^()]*\)# ?', 'sysadmin-vm:\w+\(config[^()]*\)# ?']
  pager: ['--More--', '\(END\)']
  error:
    - '% (Invalid input detected|Incomplete command|Ambiguous command|Failed to commit)'
    - '% This command is not authorized'
  question: ['^Uncommitted changes found, commit them.*[:?]']
  log: ['((RP|DRP|LC)/\d+/\w+/CPU\d+|\d+/\w+/ADMIN\d+): ?(\d{4} )?[A-Z][a-z]{2} +\d+ \d\d:\d\d']
samples:
  banner: ['Cisco IOS XR Software, Version 7.9.2']
  privileged: ['RP/0/RP0/CPU0:r1#', 'RP/0/0/CPU0:r1(admin)#', 'sysadmin-vm:0_RP0# ']
  config: ['RP/0/RP0/CPU0:r1(config)#', 'RP/0/RP0/CPU0:r1(config-bgp-af)#']
  pager: ['--More--', ' --More-- ', '(END)']
  error: ['% Failed to commit one or more configuration items', '% This command is not authorized']
  question: ['Uncommitted changes found, commit them before exiting(yes/no/cancel)? [cancel]:']
  log: ['RP/0/0/CPU0:Jan  1 10:00:01.123 UTC: ifmgr[228]: %PKT_INFRA-LINK-3-UPDOWN : Interface Null0']
