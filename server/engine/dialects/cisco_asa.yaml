# Cisco ASA. `terminal width` is stored, so only the pager is switched.
name: cisco_asa
pager_off: terminal pager 0
escalate: enable
help_key: true
patterns:
  banner: ['^Cisco Adaptive Security Appliance', '^Type help or ''\?'' for a list of available commands']
  user: ['\w[\w./-]*> ']
  privileged: ['\w[\w./-]*# ']
  config: ['\w[\w./-]*\((config|cfg)[^()]*\)# ']
  pager: ['<--- More --->']
  error: ['ERROR: \S', 'Command authorization failed']
  refusal: ['ERROR: % Invalid input detected']
  question: ['\[Y\]es, \[N\]o.{0,20}:']
  new_password: ['^Enter  Password:']
  reboot: ['^\*\*\* --- SHUTDOWN NOW ---']
  boot_proof: ['^\*\*\* --- SHUTDOWN NOW ---']
samples:
  banner: ['Type help or ''?'' for a list of available commands.']
  user: ['fw> ']
  privileged: ['fw# ', 'fw/ctx/pri/act# ']
  config: ['fw(config)# ', 'fw/pri/act(config-if)# ']
  pager: ['<--- More --->']
  error: ['ERROR: % Incomplete command']
  refusal: ['ERROR: % Invalid input detected at ''^'' marker.']
  question: ['the product? [Y]es, [N]o, [A]sk later: ']
  new_password: ['Enter  Password: ']
  reboot: ['*** --- SHUTDOWN NOW ---']
  boot_proof: ['*** --- SHUTDOWN NOW ---']
