extends: ios
guess: {names: '(?i)nx-?os|nexus|titanium'}
ansible_network_os: cisco.nxos.nxos
log: '\[ *\d+\.\d{6}\] |\d{4} [A-Z][a-z]{2} +\d+ [\d:]+ \S+ %'
boot: {timeout: 20m}
login:
  user_prompt: '^(?:\S+| )? ?login: ?$'
  password_prompt: '^ *(?:Password|(?:Enter|Confirm) the password for "admin"): ?$'
  factory: {user: admin, password: admin}
questions:
  - {at: 'Abort (?:Power On )?Auto Provisioning.*: ?$', send: "yes\r"}
  - {at: 'enforce secure password standard.*: ?$', send: "no\r"}
  - {at: 'basic configuration dialog.*: ?$', send: "no\r"}
configure:
  prompt: '\(config[\w./-]*\)# ?$'
save:
  commands: [copy running-config startup-config]
  saved: 'Copy complete'
ping:
  command: ping {address} count 2 timeout 1
  command_ipv6: ping6 {address} count 2 timeout 1
  replied: 'bytes from \S+ icmp_seq=\d+'
  no_reply: '^[1-9]\d* packets transmitted'
  not_sent: 'No route to host'
addresses:
  find: '^(?:\S+)? +((?:\d+\.){3}\d+|[\da-f]*:[\da-f:]+)(?:[ /]|$)'
read_only:
  commands: ['^(?:sh|sho|show|ping6?|traceroute6?) ']
  filters: '^(?:include|exclude|begin|section|count|grep|json|no-more)(?: |$)'
