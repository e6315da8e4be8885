# Windows: the Special Administration Console, cmd and PowerShell, the last on Linux too.
name: windows
outranks: [cisco_ios, arista_eos]
help_key: false
answers_at_prompt: true
commands:
  prints: [tracert]
  reads: [tracert]
  leaves: [logoff]
patterns:
  banner: ['^Microsoft Windows \[Version', '^(Windows )?PowerShell( \d|$)', '^Computer is booting, SAC started']
  user: ['SAC>']
  shell: ['[A-Z]:\\[^<>|]{0,200}>', '(\[[\w.-]+\]: )?PS( [^<>|]{1,200})?> ']
  pager: ['-- More (\(\d+%\))? --']
  error:
    - '''[^'']+'' is not recognized as an internal or external command'
    - '(\S+ ?: )?The term ''[^'']+'' is not recognized'
    - 'Access is denied\.'
    - 'The system cannot find the (file|path) specified'
  log: ['EVENT: +(A new channel|The CMD command|A channel has)']
samples:
  banner: ['Microsoft Windows [Version 10.0.20348.1]']
  user: ['SAC>']
  shell: ['C:\Windows\system32>', 'C:\Program Files>', 'PS C:\Users\x> ', 'PS /root> ']
  pager: ['-- More  --', '-- More (42%) --']
  error: ['''x'' is not recognized as an internal or external command,', 'x : The term ''x'' is not recognized as']
  log: ['EVENT: A new channel has been created.  Use "ch -?" for channel help.']
