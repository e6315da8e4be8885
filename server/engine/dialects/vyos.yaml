# VyOS. With neither `vyos` as the user nor as the host, its prompt is any Linux's: name the dialect in the lab.
name: vyos
outranks: [linux, juniper_junos, paloalto_panos]
pager_off: set terminal length 0
help_key: true
patterns:
  banner: ['^Welcome to VyOS', '^Version: +VyOS']
  shell: ['(vyos@[\w.-]+|[\w.-]+@vyos):[~/].{0,200}\$ ']
  user: ['(vyos@[\w.-]+|[\w.-]+@vyos)> ']
  config: ['(vyos@[\w.-]+|[\w.-]+@vyos)# ']
  config_header: ['\[edit( .*)?\]']
  pager: ['\(END\)']
  error:
    - '(Invalid|Incomplete|Ambiguous) command'
    - '(Set|Delete|Commit) failed'
    - 'Configuration path: .* is not valid'
    - 'Cannot exit: configuration modified'
    - '\S+: (.+: )?(command not found|No such file or directory|Permission denied)$'
samples:
  banner: ['Welcome to VyOS!']
  shell: ['vyos@r1:~$ ']
  user: ['vyos@r1> ']
  config: ['vyos@r1# ']
  config_header: ['[edit]']
  pager: ['(END)']
  error: ['  Invalid command: [x]', 'Commit failed', 'Cannot exit: configuration modified.']
