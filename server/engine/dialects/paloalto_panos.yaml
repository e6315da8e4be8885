# Palo Alto PAN-OS.
name: paloalto_panos
pager_off: set cli pager off
help_key: true
patterns:
  banner: ['^model: PA-', '^Number of failed attempts since last successful login']
  user: ['[\w.-]+@[\w.-]+(\([a-z-]+\))?> ']
  config: ['[\w.-]+@[\w.-]+(\([a-z-]+\))?# ']
  config_header: ['\[edit( .*)?\]']
  pager: ['^lines \d+-\d+']
  error: ['Unknown command: \S', 'Invalid syntax\.', 'Server error', 'Validation Error:']
  # This login rejects every password until the system is up.
  countdown: ['^PA-HDF login:']
samples:
  banner: ['model: PA-VM']
  user: ['admin@fw> ', 'admin@fw(active)> ']
  config: ['admin@fw# ', 'admin@fw(active-primary)# ']
  config_header: ['[edit]      ', '[edit deviceconfig system]']
  pager: ['lines 1-24 ']
  error: ['Unknown command: x', 'Invalid syntax.']
  countdown: ['PA-HDF login: ']
