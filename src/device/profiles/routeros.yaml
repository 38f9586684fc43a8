guess: {names: '(?i)mikrotik|routeros|\bchr\b'}
ansible_network_os: community.routeros.routeros
prompt: '^\[[^\]]+@[^\]]+\] (?:/[^>]*)?> $'
keys: {clear: "\x03\r"}
boot: {timeout: 5m}
login:
  user_suffix: +ct240w # no colours, no terminal detection, 240 columns
  factory: {user: admin, password: ""}
questions:
  - {at: 'software license\? \[Y/n\]: ?$', send: "n"}
  - {at: '^new password> ?$', send: "\x03"}
pager:
  - {at: '^-- \[Q quit\|D dump', send: " "}
rejected: '^(?:bad command name|syntax error|expected |failure:|invalid value|input does not match|no such item|ambiguous value|value of )'
configure:
  end: [/]
  continuation: '^[\\{("\[]+\.\.\. $'
  skip: '^\s*#'
ping:
  command: /ping {address} count=3 interval=300ms
  stop_after: 10s
  replied: 'received=[1-9]'
  no_reply: 'sent=[1-9]'
  not_sent: 'no route to host'
running_config: {commands: [/export terse]}
addresses:
  commands: [/ip address print terse, /ipv6 address print terse]
  find: ' address=([\da-f.:]+)/'
read_only:
  commands:
    - '^/(?:interface(?:[ /](?:bridge|vlan|ethernet))?|ip(?:v6)?[ /](?:address|route|arp|neighbor|firewall[ /](?:filter|nat))|routing[ /](?:ospf|bgp)[ /](?:neighbor|interface|instance|peer|session|lsa)|system[ /](?:identity|resource)|log)[ /]print(?: (?:detail|terse|brief|stats))?$'
    - '^/export(?: terse)?$'
    - '^/ping [\da-f.:]+ count=\d+$'
