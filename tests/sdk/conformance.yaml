# What every SDK must do. Each row gets a fresh lab, and its calls are made in order.
#
# A row:  name, calls, and optionally
#   nodes    the lab's nodes; by default two simulated routers, n_1 and n_2, with their enable password
#   agent    own: one that no other row uses; none: an address where nothing listens;
#            observe or operate: a token of that role, over TLS, with the lab registered; stranger: a wrong token there;
#            {code, status, recoverable}: a stand-in that refuses every call so
# A call:  rpc, and optionally
#   request  its fields but `lab`, as `--json` spells them; "$session_id" and "$command_id" are the last that a result gave,
#            "$lab" the lab's directory, and "$terminal_id" a terminal that the row has open on n_1's guest
#   requests a list of those, for a client stream; the first gets the lab, in `lab` or in a message that has one
#   take     stop reading a stream after this many results
#   check    false to ask for a failed result instead of an error
#   repeat   make the call this many times
#   result   fields that the result must have, also if an error carries it; `results` is a list of those, for a stream
#   last_result  the same for the last of a stream's results, where their number varies
#   error    fields that the error must have: type, code, recoverable, message, output, failed_step. Without it, none may come
# In place of a value, {matches: REGEXP} or {length: N}. Bytes are written as text.

- name: exec returns the output
  calls:
    - &wake {rpc: ExecConsole, request: {node: n_1, command: terminal length 0, wake: true}}
    - rpc: ExecConsole
      request: {node: n_1, command: show version, raw: true}
      result:
        {ok: true, error: null, node: n_1, prompt: Router>, phase: user, sent: true,
         output: {matches: '^eve-iac simulated router'}, raw_output: {matches: '\r\nRouter>$'}}

- name: a command that the device rejects is no error
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: frobnicate, wake: true}
      result: {ok: true, device_error: {matches: '%'}}

- name: a command that timed out is collected by its id
  calls:
    - *wake
    - rpc: ExecConsole
      request: {node: n_1, command: ping 192.0.2.1 repeat 2, timeout_ms: 700}
      error: {type: ConsoleError, code: command_timeout, recoverable: true}
      result: {sent: true, command_id: {matches: .}}
    - rpc: CollectConsoleCommand
      request: {node: n_1, command_id: $command_id, timeout_ms: 60000}
      result: {ok: true, resumed: true, command_id: $command_id, output: {matches: '(?s)^Type escape.*0/2'}}
    - rpc: CollectConsoleCommand
      request: {node: n_1, command_id: cmd_0_0}
      error: {type: ConsoleError, code: command_not_found, recoverable: false}

- name: a command is collected by the id that its caller chose
  calls:
    - *wake
    - rpc: ExecConsole
      request: {node: n_1, command: ping 192.0.2.1 repeat 2, timeout_ms: 700, command_id: &chosen own_0123456789abcdef}
      error: {code: command_timeout}
      result: {command_id: *chosen}
    - rpc: CollectConsoleCommand
      request: {node: n_1, command_id: *chosen, timeout_ms: 60000}
      result: {ok: true, command_id: *chosen, output: {matches: '0/2'}}
    - rpc: ExecConsole
      request: {node: n_1, command: show clock, command_id: own_short}
      error: {type: RequestError, code: invalid_argument, message: {matches: command_id}}

- name: exec-all runs commands in order, and stops at one that is rejected
  calls:
    - rpc: ExecConsoleAll
      request: {node: n_1, commands: [show version, show clock], wake: true}
      result:
        ok: true
        results: [{command: show version, output: {matches: uptime}}, {command: show clock, output: {matches: UTC}}]
    - rpc: ExecConsoleAll
      request: {node: n_1, commands: [show clock, frobnicate, show version]}
      error: {type: ConsoleError, code: device_error, recoverable: false}
      result: {ok: false, results: [{device_error: ''}, {command: frobnicate, device_error: {matches: '%'}}]}

- name: until returns the output that matched, or else the last
  calls:
    - rpc: ExecConsoleUntil
      request: {node: n_1, command: show clock, pattern: 'U.C', wake: true}
      result: {ok: true, output: {matches: UTC}}
    - rpc: ExecConsoleUntil
      request: {node: n_1, command: show clock, pattern: never, timeout_ms: 200, every_ms: 20}
      error: {type: ConsoleError, code: wait_timeout, recoverable: true, output: {matches: UTC}}
    - rpc: ExecConsoleUntil
      request: {node: n_1, command: reload, pattern: never}
      error: {type: RequestError, code: not_read_only}

- name: only_print sends nothing but what the dialect knows to print
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: show clock, wake: true, dialect: cisco_ios, only_print: true}
      result: {ok: true, only_prints: true, dialect: cisco_ios}
    - rpc: ExecConsole
      request: {node: n_1, command: clear counters, dialect: cisco_ios, only_print: true}
      error: {type: ConsoleError, code: not_read_only, recoverable: false}
      result: {sent: false}

- name: a command that is followed first tells its id, and last its result
  calls:
    - *wake
    - rpc: FollowConsoleExec
      request: {node: n_1, command: show clock, timeout_ms: 86400000}
      results:
        - {command_id: {matches: .}, output: '', result: null}
        - {output: {matches: 'UTC.*\n$'}, lost_bytes: 0, result: null}
        - {output: '', result: {ok: true, output: '', prompt: Router>}}

- name: reconnect keeps the session
  calls:
    - {rpc: OpenConsoleSession, request: {node: n_1, mode: exclusive}}
    - {rpc: ReconnectConsole, request: {node: n_1, session_id: $session_id}, result: {ok: true, recovered: false}}

- name: a result may pass gRPC's usual 4 MiB
  calls:
    - *wake
    - rpc: ExecConsole
      request: {node: n_1, command: show filler 5000000, max_output_bytes: 67108864, timeout_ms: 60000}
      result: {output: {length: 5000000}, truncated: false}

- name: exec-many keeps a failure on its target
  calls:
    - rpc: ExecConsoleMany
      request: {nodes: [n_2, n_9], command: show clock, wake: true}
      result: {results: [{ok: true, node: n_2}, {ok: false, node: n_9, error: {code: node_not_found}}]}

- name: exec-many takes several commands, and goes on after one that is rejected
  calls:
    - rpc: ExecConsoleMany
      request: {all: true, commands: [show frobs, show clock], wake: true}
      result:
        results:
          - {node: n_1, command: show frobs, device_error: {matches: '%'}}
          - {node: n_1, command: show clock, output: {matches: UTC}}
          - {node: n_2, command: show frobs}
          - {node: n_2, command: show clock}

- name: exec-each streams every target
  calls:
    - rpc: ExecConsoleEach
      request: {targets: [{node: n_9}, {node: n_1, command: ping 192.0.2.1}], command: show clock, wake: true, timeout_ms: 1000}
      results:
        - {index: 0, total: 2, result: {error: {code: node_not_found}}}
        - {index: 1, total: 2, result: {node: n_1, ok: false}}

- name: a stream may be left early
  calls:
    - {rpc: ExecConsoleEach, request: {all: true, command: show clock, wake: true}, take: 1, results: [{total: 2}]}

- name: wait returns the match and its groups
  calls:
    - rpc: WaitConsole
      request: {node: n_1, pattern: '(Router)([#>])', timeout_ms: 600000, wake: true}
      result: {ok: true, match: Router>, groups: [Router, '>']}

- name: run sends an empty line and hides a secret
  calls:
    - rpc: RunConsole
      request:
        node: n_1
        steps:
          - {expect: Press RETURN, send: ""}
          - {expect: Router>, send: enable}
          - {expect: "Password:", send_secret: example-placeholder}
          - {expect: "Router#"}
      result: {ok: true, failed_step: -1, phase: privileged, steps: [{sent: true}, {sent: true}, {sent: true}, {sent: false}]}

- name: history returns bytes and text
  calls:
    - *wake
    - rpc: GetConsoleHistory
      request: {node: n_1, max_bytes: 9}
      result: {data: "\r\nRouter>", text: {matches: Router>}}
    - {rpc: GetConsoleHistory, request: {node: n_1, after_seq: 0}, result: {start_seq: 0, truncated: false}}

- name: history can mask the lab's secrets
  nodes: {n_1: {console: "sim:router", password: simulated}}
  calls:
    - {rpc: ExecConsole, request: {node: n_1, command: show version, wake: true}}
    - rpc: GetConsoleHistory
      request: {node: n_1, mask_secrets: true}
      result: {text: {matches: 'eve-iac \*{8} router'}}

- name: a session is opened, listed and closed
  calls:
    - rpc: OpenConsoleSession
      request: {node: n_1, mode: observe, ttl_ms: 50000, owner: nightly}
      result: {mode: observe, ttl_ms: 50000, session_id: {matches: .}}
    - {rpc: ListConsoleSessions, result: {sessions: [{session_id: $session_id, owner: nightly, mode: observe}]}}
    - {rpc: CloseConsoleSession, request: {session_id: $session_id}, result: {closed: true}}
    - {rpc: ListConsoleSessions, result: {sessions: []}}

- name: nodes are listed with their faults
  nodes: {b: {console: "sim:router", name: core}, a: {console: "${EVE_IAC_UNSET}"}}
  calls:
    - rpc: ListNodes
      result: {nodes: [{node: b, name: core, error: null}, {node: a, error: {code: invalid_lab}}]}

- name: the agent reports and stops
  agent: own
  calls:
    - {rpc: GetAgentStatus, result: {ok: true, hubs: 0, version: {matches: '^\d+\.\d+\.\d+'}}}
    - {rpc: StopAgent, result: {ok: true}}

- name: command_timeout carries the output so far
  calls:
    - *wake
    - rpc: ExecConsole
      request: {node: n_1, command: ping 192.0.2.1 repeat 1000, timeout_ms: 1000}
      error: {type: ConsoleError, code: command_timeout, recoverable: true, output: {matches: ICMP}, failed_step: null}
      result: {ok: false, sent: true, output: {matches: ICMP}}

- name: wait_timeout raises unless asked not to
  calls:
    - rpc: WaitConsole
      request: &never {node: n_1, pattern: never, timeout_ms: 50}
      error: {type: ConsoleError, code: wait_timeout, recoverable: true}
    - {rpc: WaitConsole, request: *never, check: false, result: {ok: false, error: {code: wait_timeout, recoverable: true}}}

- name: step_timeout names the step
  calls:
    - *wake
    - rpc: RunConsole
      request: {node: n_1, steps: [{send: show version}, {expect: register}, {expect: never, timeout_ms: 50}]}
      error: {type: ConsoleError, code: step_timeout, recoverable: false, failed_step: 2, output: {matches: simulated}}
      result: {failed_step: 2, steps: [{ok: true}, {ok: true}, {ok: false}]}

- name: no_prompt
  nodes: {n_1: {console: "command:sleep 600"}}
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: show clock, timeout_ms: 500}
      error: {type: ConsoleError, code: no_prompt, recoverable: true}

- name: console_busy
  calls:
    - {rpc: OpenConsoleSession, request: {node: n_1, mode: exclusive, owner: nightly}}
    - rpc: ExecConsole
      request: {node: n_1, command: show clock}
      error: {type: ConsoleError, code: console_busy, recoverable: true, message: {matches: nightly}}
    - {rpc: OpenConsoleSession, request: {node: n_1}, error: {type: ConsoleError, code: console_busy}}

- name: connect_failed
  nodes: {n_1: {console: "command:./no-such-program"}}
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: show clock}
      error: {type: ConsoleError, code: connect_failed, recoverable: true}

- name: connection_lost
  nodes: {n_1: {console: "command:sh -c 'printf Router#; read line'"}}
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: show clock}
      error: {type: ConsoleError, code: connection_lost, recoverable: false}

- name: echo_mismatch
  # The device loses every 2.
  nodes:
    n_1:
      console: >-
        command:bash -c 'stty raw -echo; printf Router#; while IFS= read -rN1 key; do case $key in
        2) ;; [[:print:]]) printf %s "$key" ;; *) printf "\r\nRouter#" ;; esac; done'
  calls:
    # Once an echo has been seen, a late one is waited for.
    - {rpc: ExecConsole, request: {node: n_1, command: show clock}, repeat: 3}
    - rpc: ExecConsole
      request: {node: n_1, command: no vlan 120}
      error: {type: ConsoleError, code: echo_mismatch, recoverable: true}
      result: {sent: false}

- name: interrupted
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: logout, wake: true}
      error: {type: ConsoleError, code: interrupted, recoverable: false}

- name: limit_exceeded
  calls:
    - {rpc: OpenConsoleSession, request: {node: n_1}, repeat: 1024}
    - {rpc: OpenConsoleSession, request: {node: n_1}, error: {type: RequestError, code: limit_exceeded, recoverable: true}}

- name: auth_required
  nodes: {n_1: {console: "sim:router"}}
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: show running-config, wake: true}
      error: {type: ConsoleError, code: auth_required, recoverable: false}

- name: input_required
  calls:
    - rpc: ExecConsole
      request: {node: n_1, command: reload, wake: true}
      error: {type: ConsoleError, code: input_required, recoverable: false}
      result: {phase: question, prompt: {matches: confirm}}

- name: read_only
  calls:
    - {rpc: OpenConsoleSession, request: {node: n_1, mode: observe}}
    - rpc: ExecConsole
      request: {node: n_1, command: show clock, session_id: $session_id}
      error: {type: RequestError, code: read_only, recoverable: false}

- name: not_read_only, also from a stream
  calls:
    - {rpc: ExecConsoleMany, request: {all: true, command: reload}, error: {type: RequestError, code: not_read_only}}
    - {rpc: ExecConsoleEach, request: {all: true, command: reload}, error: {type: RequestError, code: not_read_only}}

- name: no_hub
  calls:
    - {rpc: GetConsoleHistory, request: {node: n_1}, error: {type: ConsoleError, code: no_hub, recoverable: false}}

- name: node_not_found raises even unchecked
  calls:
    - rpc: ExecConsole
      request: {node: n_11, command: show clock}
      check: false
      error: {type: RequestError, code: node_not_found, message: {matches: 'n_1\b'}}

- name: invalid_lab
  nodes: [not, a, map]
  calls:
    - {rpc: ListNodes, error: {type: LabError, code: invalid_lab, message: {matches: topology.yml}}}

- name: invalid_argument
  calls:
    - rpc: WaitConsole
      request: {node: n_1, pattern: x, timeout_ms: 4000000000}
      error: {type: RequestError, code: invalid_argument, message: {matches: '600000'}}

- name: unsupported
  calls:
    - {rpc: RunConsole, request: {node: n_1, steps: [{send_break: true}]}, error: {type: RequestError, code: unsupported}}

- name: no_agent
  agent: none
  calls:
    - {rpc: ListNodes, error: {type: NoAgentError, code: no_agent, message: {matches: EVE_IAC_AGENT}}}

- name: node_stopped
  agent: {code: node_stopped, status: FAILED_PRECONDITION, recoverable: true}
  calls:
    - {rpc: ExecConsole, error: {code: node_stopped, recoverable: true}}

- name: unauthenticated
  agent: stranger
  calls:
    - {rpc: ExecConsole, error: {type: RequestError, code: unauthenticated, recoverable: false}}

- name: permission_denied
  agent: observe
  calls:
    - {rpc: ExecConsole, request: {node: n_1, command: show clock}, error: {type: RequestError, code: permission_denied}}
    - {rpc: AttachConsole, requests: [{node: n_1}], error: {type: RequestError, code: permission_denied}}

- name: a token works over TLS, on a registered lab
  agent: operate
  calls:
    - {rpc: ExecConsole, request: {node: n_1, command: show version, wake: true}, result: {output: {matches: simulated}}}
    - {rpc: WatchConsole, request: {node: n_1}, take: 1, results: [{kind: opened}]}

- name: internal
  agent: {code: internal, status: INTERNAL}
  calls:
    - {rpc: ExecConsole, error: {type: RequestError, code: internal}}

- name: a code from a newer agent is internal, and keeps its message
  agent: {code: not_yet_invented, status: FAILED_PRECONDITION}
  calls:
    - {rpc: ExecConsole, error: {type: RequestError, code: internal, message: refused by the stand-in}}

- name: watch replays the history and says where it stands
  calls:
    - *wake
    - rpc: WatchConsole
      request: {node: n_1, history_bytes: 7}
      take: 3
      results:
        - {kind: opened, node: n_1, phase: user, prompt: Router>}
        - {kind: connected}
        - {kind: data, data: Router>, replayed: true}

- name: attach types its keys
  calls:
    - *wake
    - rpc: AttachConsole
      requests: [{node: n_1}, {keys: "show clock\r"}]
      take: 1
      results: [{kind: opened, mode: interact, session_id: {matches: '^int_'}}]

- name: a refused attach is a typed error
  calls:
    - {rpc: AttachConsole, requests: [{node: n_9}], error: {code: node_not_found}}

- name: ready brings every node to a prompt, or fails
  calls:
    - rpc: WaitConsoleReady
      request: {all: true, timeout_ms: 3600000}
      result: {ok: true, results: [{ok: true, node: n_1, prompt: Router>}, {ok: true, node: n_2}]}
    - rpc: WaitConsoleReady
      request: {nodes: [n_1, n_9]}
      error: {code: node_not_found}
      result: {ok: false, results: [{ok: true}, {ok: false}]}
    - {rpc: WaitConsoleReadyEach, request: {all: true}, take: 1, results: [{total: 2}]}

- name: a run answers questions, skips steps and stops at a rejected line
  calls:
    - *wake
    - rpc: RunConsole
      request:
        node: n_1
        steps:
          - {expect: never, optional: true, timeout_ms: 1}
          - {send: enable}
          - {expect: 'Router#', answers: [{expect: 'Password:', send_secret: example-placeholder, max: 1}]}
          - {send_lines: [configure terminal, frobnicate, hostname never]}
      error:
        {code: device_error, recoverable: false, failed_step: 3,
         message: {matches: '^n_1: .*line 2, `frobnicate`.*% Invalid input'}}
      result: {failed_line: 2, prompt: 'Router(config)#', steps: [{skipped: true}, {sent: true}, {answered: 1}, {failed_line: 2}]}

- name: a step that fails takes its on_failure steps
  calls:
    - *wake
    - rpc: RunConsole
      request:
        node: n_1
        steps: [{send_lines: [enable, configure terminal, frobnicate], on_failure: [{send_lines: [end]}]}]
      error: {code: device_error, failed_step: 0}
      result: {prompt: 'Router#'}

- name: a configuration is compared, pushed and read
  calls:
    - rpc: DiffConfig
      request: &named {all: true, wake: true, sources: [{text: 'hostname {{ name }}', template: true}]}
      result: {ok: true, results: [{changed: true, diff: "+hostname n_1\n"}, {changed: true, lines_applied: 0}]}
    - rpc: PushConfig
      request: {<<: *named, save: true}
      result: {ok: true, results: [{node: n_1, dialect: cisco_ios, lines_applied: 1, saved: true}, {changed: true}]}
    - {rpc: DiffConfigEach, request: *named, results: [{total: 2, result: {changed: false}}, {total: 2}]}
    - {rpc: PushConfigEach, request: *named, results: [{result: {ok: true, changed: false}}, {total: 2}]}
    - {rpc: GetConfig, request: {nodes: [n_2]}, result: {results: [{config: {matches: '\nhostname n_2\n'}}]}}
    - {rpc: GetConfigEach, request: {nodes: [n_2]}, results: [{index: 0, total: 1, result: {ok: true}}]}

- name: a push that fails on one node is an error that carries every result
  calls:
    - rpc: PushConfig
      request: {all: true, wake: true, sources: [{text: hostname a}, {node: n_2, text: "hostname b\nfrobnicate"}]}
      error: {type: ConsoleError, code: device_error, recoverable: false}
      result: {ok: false, results: [{ok: true}, {ok: false, lines_applied: 1, failed_line: 2, line: frobnicate}]}
    - rpc: PushConfig
      request: {all: true, sources: [{name: a.j2, text: '{{ typo }}', template: true}]}
      error: {code: invalid_argument, message: {matches: a.j2 line 1}}

- name: a guest runs programs, copies files and reports
  nodes: &guest {n_1: {guest: "command:eve-iac-guest --stdio"}}
  calls:
    - rpc: ExecMachine
      request: {machine: {node: n_1}, program: sh, args: [-c, "echo a; echo b >&2; exit 3"]}
      result: {ok: true, exit_code: 3, stdout: "a\n", stderr: "b\n"}
    - rpc: FollowMachineExec
      request: {machine: {node: n_1}, program: sh, args: [-c, "echo a; exit 3"]}
      results: [{stdout: "a\n", result: null}, {stdout: '', result: {ok: true, exit_code: 3}}]
    - rpc: CopyToMachine
      requests:
        - {machine: {node: n_1}, path: $lab/copy, mode: 384, data: a}
        - {data: bc, sha256: &abc ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad}
      result: {size: 3, sha256: *abc}
    - rpc: CopyFromMachine
      request: {machine: {node: n_1}, path: $lab/copy}
      results: [{expected_size: 3}, {data: abc}, {file: {mode: 384, sha256: *abc}}]
    - rpc: FollowCopyToMachine
      requests: [{machine: {node: n_1}, path: $lab/followed, data: a}, {data: bc}, {sha256: *abc}]
      last_result: {file: {size: 3, mode: 420, sha256: *abc}}
    - {rpc: GetMachineStats, request: {machine: {node: n_1}}, result: {agent_version: {matches: '^\d'}}}
    - {rpc: OpenMachineTerminal, request: {machine: {node: n_1}}, take: 1, results: [{terminal_id: {matches: ^term_}}]}

- name: a guest's terminal
  nodes: *guest
  calls:
    - {rpc: ResizeMachineTerminal, request: {terminal: &terminal {terminal_id: $terminal_id}, cols: 81, rows: 26}}
    - {rpc: SendMachineTerminal, request: {terminal: *terminal, keys: 'printf "$(stty size)!"; sleep 600'}}
    - {rpc: SendMachineTerminal, request: {terminal: *terminal, keys: "\r"}}
    - {rpc: ExpectMachineTerminal, request: {terminal: *terminal, pattern: '(\d+) 81', timeout_ms: 60000}, result: {groups: ["26"]}}
    - {rpc: ReadMachineTerminal, request: {terminal: *terminal}, result: {output: "!"}}
    - {rpc: CloseMachineTerminal, request: {terminal: *terminal}}
    - {rpc: ReadMachineTerminal, request: {terminal: *terminal}, error: {code: invalid_argument}}

- name: guest_error, also while a copy is being sent
  nodes: *guest
  calls:
    - {rpc: ExecMachine, request: {machine: {node: n_1}, program: no-such-program}, error: {type: RequestError, code: guest_error}}
    - rpc: CopyToMachine
      requests: [{machine: {node: n_1}, path: $lab/no/folder}, {data: a}, {data: b}, {data: c}, {sha256: *abc}]
      error: {type: RequestError, code: guest_error}
    - rpc: FollowCopyToMachine
      requests: [{machine: {node: n_1}, path: $lab/no/folder}, {data: abc}, {sha256: *abc}]
      error: {type: RequestError, code: guest_error}

- name: no_guest_agent
  calls:
    - {rpc: GetMachineStats, request: {machine: {node: n_1}}, error: {type: RequestError, code: no_guest_agent}}
