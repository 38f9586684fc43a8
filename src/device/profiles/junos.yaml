guess: {names: '(?i)junos|juniper|jinstall|\bv(?:srx|mx|qfx|rr)'}
ansible_network_os: junipernetworks.junos.junos
prompt: '^[\w.-]+(?:@[\w.-]*)?[>#] $'
keys: {question_mark: "\x16?"}
boot: {timeout: 30m}
login:
  factory: {user: root, password: ""}
questions:
  # root logs in to a shell.
  - {at: '^root@[\w.-]*(?::\S*)? ?% $|^root@[\w.-]*:\S* ?# $', send: "cli\r"}
rejected: '^\s*(?:syntax error|unknown command|error:|missing argument|invalid )|is ambiguous'
configure:
  prompt: '# $'
  enter: [configure private]
  commit: [commit]
  end: [exit configuration-mode]
  abort: [top, rollback 0, exit configuration-mode]
  run_prefix: "run "
  skip: '^\s*(?:#|set version )|^\s*(?:configure|commit(?: and-quit)?)\s*$'
ping:
  command: ping {address} count 3 rapid wait 1
  stop_after: 15s
  replied: ', [1-9]\d* packets received'
  no_reply: '^[1-9]\d* packets transmitted'
  not_sent: 'No route to host'
running_config: {commands: [show configuration | display set | no-more]}
addresses:
  commands: ['show interfaces terse | match "^(ge|xe|et|ae|irb|fxp0|em0|lo0\.0).*inet|^ +inet6"']
  find: 'inet6? +([\da-f.:]+)'
read_only:
  commands: ['^(?:show|ping|traceroute) ']
  filters: '^(?:match|except|find|count|last|no-more|display (?:set|xml|json))(?: |$)'
