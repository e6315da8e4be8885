# Cisco NX-OS. Privilege comes with the user's role, so there is nothing to escalate to.
name: cisco_nxos
pager_off: terminal length 0
help_key: true
commands:
  renames: [switchname]
patterns:
  banner: ['^Cisco Nexus Operating System', '^Cisco NX-OS Software']
  user: ['loader ?> ?']
  privileged: ['\w[\w.-]*(\((maint-mode|boot|standby)\))?# ']
  config: ['\w[\w.-]*(\((maint-mode|boot)\))?\(config[^()]*\)# ']
  pager: ['^--More--']
  error:
    - '% (Invalid (command|number|parameter|range|interface format)|Incomplete command|Ambiguous command)'
    - '% Permission denied'
  log: ['\d{4} [A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d\S* \S+ %']
samples:
  banner: ['Cisco Nexus Operating System (NX-OS) Software']
  user: ['loader > ']
  privileged: ['sw1# ', 'sw1(maint-mode)# ', 'sw1-tcl# ', 'switch(boot)# ']
  config: ['sw1(config-if)# ', 'sw1(maint-mode)(config)# ']
  pager: ['--More--']
  error: ['% Invalid command at ''^'' marker.', '% Permission denied for the role']
  log: ['2025 Jan  5 10:00:01 sw1 %$ VDC-1 %$ %ETHPORT-5-IF_UP: Interface Ethernet1/1 is up']
