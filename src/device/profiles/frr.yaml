guess: {names: '(?i)(?:^|[^a-z])frr|quagga'}
ansible_network_os: frr.frr.frr
prompt: '^[\w.-]+(?:\([\w-]+\))?# $'
keys: {question_mark: "\x16?"}
boot: {timeout: 10m}
login:
  factory: {user: root, password: root}
questions:
  - {at: '^[\w.-]+> $', send: "enable\r"}
  # Leaving vtysh on GNS3's appliance gives a shell.
  - {at: '^(?:[\w.@-]+:\S*|[~/]\S* )# $', send: "vtysh\r"}
rejected: '^%|^(?:Error|Invalid|Malformed|Can.t|Cannot|Must|Please|There is already|BGP (?:instance|is already running))\b|is not running$'
tolerated: '(?i)^%+ ?(?:warning|note|network not in table)'
configure:
  prompt: '\([\w-]+\)# $'
  enter: [configure terminal]
  end: [end]
  skip: '^\s*(?:[!#]|Building configuration|Current configuration|frr version )|^\s*(?:end|enable|conf\w*(?: t\w*)?|(?:do )?wr(?:ite)?(?: mem\w*| file)?)\s*$|^\S+# ?sh'
save:
  commands: [write memory]
  saved: '^\[OK\]|onfiguration saved to'
  file: etc/frr/frr.conf
  written: '\Afrr version '
ping:
  command: ping {address}
  command_ipv6: ping ipv6 {address}
  stop_after: 5s # vtysh passes no count
  replied: 'bytes from \S+ (?:icmp_)?seq=\d+'
  no_reply: '^[1-9]\d* packets transmitted'
  not_sent: '(?:sendto|sendmsg|connect): Network (?:is )?unreachable'
running_config:
  commands: [show running-config]
  implicit: '^(?:exit(?:-[\w-]+)?|frr defaults traditional|service integrated-vtysh-config|no ip(?:v6)? forwarding)$'
addresses:
  commands: [show interface]
  find: '^ +inet6? ([\da-f.:]+)'
read_only:
  commands: ['^(?:sh|sho|show|ping|traceroute) ']
  filters: '^include '
