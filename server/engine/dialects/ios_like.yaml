# Switches with an IOS-like `enable` behind another prompt: Broadcom FASTPATH (Netgear, EdgeSwitch) and Ruckus ICX.
name: ios_like
escalate: enable
help_key: true
patterns:
  user: ['\(\w[\w .-]*\) ?>', '(SSH|telnet)@[\w./-]+>']
  privileged: ['\(\w[\w .-]*\) ?#', '(SSH|telnet)@[\w./-]+#']
  config: ['\(\w[\w .-]*\) ?\((?i:config|interface|vlan)[^()]*\) ?#', '(SSH|telnet)@[\w./-]+\(config[^()]*\)#']
  refusal: ['% ?Invalid input detected', 'Invalid input -> ']
  aside: ['Type \? ']
samples:
  user: ['(M4300) >', 'SSH@sw1>']
  privileged: ['(M4300) #', 'SSH@sw1#']
  config: ['(M4300) (Config)#', '(M4300) (Interface 1/0/1)#', 'SSH@sw1(config-if-e1000-1/1/1)#']
  refusal: ['% Invalid input detected at ''^'' marker.', 'Invalid input -> run']
  aside: ['Type ? for a list']
