# Huawei VRP.
name: huawei_vrp
pager_off: screen-length 0 temporary
help_key: true
commands:
  prints: [dis, disp, display]
  reads: [disp]
  renames: [sysname]
  escalates: [super]
  attaches: [stelnet]
patterns:
  banner: ['^Huawei Versatile Routing Platform', '^VRP \(R\) software', '^Info: The max number of VTY users']
  user: ['(HRP_[A-Z])?<[\w./:-]+>']
  config: ['(HRP_[A-Z])?\[[~*]?[A-Za-z][\w./:@-]*\]']
  pager: ['---- More ----']
  error: ['Error: ?\S']
  press_return: ['^ *Please [Pp]ress ENTER\.']
  log: ['[A-Z][a-z]{2} +\d+ \d{4} \d\d:\d\d:\d\d\S* \S+ (%%\d\d)?\w+/\d/\w+']
  text_block: ['header( \S+( information)?)?']
samples:
  banner: ['Huawei Versatile Routing Platform Software']
  user: ['<R1>', 'HRP_M<FW>']
  config: ['[R1]', '[~R1]', '[*R1-GigabitEthernet0/0/0]']
  pager: ['  ---- More ----']
  error: ['Error: Unrecognized command found at ''^'' position.']
  press_return: ['Please Press ENTER.']
  log: ['Jan  5 2025 10:00:01-08:00 R1 %%01IFNET/4/LINK_STATE(l)[0]:The line protocol is up']
  text_block: ['header shell information %']
