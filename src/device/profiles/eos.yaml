extends: ios
guess: {names: '(?i)arista|\b[vc]?eos(?:\d|\b)'}
ansible_network_os: arista.eos.eos
prompt: '^\w[\w.-]*(?:\([\w.,/-]+\))?# ?$'
log: '\[ *\d+\.\d{6}\] |[A-Z][a-z]{2} +\d+ [\d:]+ \S+ \w+: (?:\d+: )?%'
login:
  factory: {user: admin, password: ""}
configure:
  prompt: '\(config[\w.,/-]*\)# ?$'
  banner: '^\s*banner (?:login|motd)\s*$'
save:
  saved: 'Copy completed successfully'
ping:
  command: ping {address} repeat 2 timeout 1
  command_ipv6: ping ipv6 {address} repeat 2 timeout 1
  replied: 'bytes from \S+ icmp_seq=\d+'
  no_reply: '^[1-9]\d* packets transmitted'
  not_sent: 'connect: Network is unreachable'
addresses:
  find: '(?:^| )((?:\d+\.){3}\d+|[\da-f]*:[\da-f:]+)/\d+'
read_only:
  filters: '^(?:include|exclude|begin|section|json|no-more)(?: |$)'
