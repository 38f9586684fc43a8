guess: {types: [vpcs]}
prompt: '^\S+> $'
keys:
  # VPCS waits 0.1 s for three bytes, and drops what follows an Enter or a Ctrl-C in the same read.
  enter: "\r\x15\x15"
  clear: "\x03\x15\x15"
  # Ctrl-C would also end the startup script. VPCS prints nothing at all before its first key.
  probe: " \b\b"
boot: {timeout: 60s, silence: 20ms}
pager:
  - {at: '^Press any key to continue', send: " "}
rejected: '(?i)^(?:bad command|invalid|incomplete|not same subnet|hostname is too long|address not changed|can.t find dhcp server)|is being used by'
configure:
  skip: '^\s*[#!;]'
save:
  commands: [save]
  saved: '\bdone$'
  written: '\Aset pcname \S+\n(?:(?:dhcp|ip [\d.]+(?: [\d.]+)? \d+|ip (?:[\da-f:]+/\d+|auto|domain \S+|dns [\d. ]+)|set mtu \d+)\n)*\z'
ping:
  command: ping {address} -c 3 -i 1
  stop_after: 10s
  replied: '^[^*\n]*icmp6?_seq=\d+ ttl='
  no_reply: 'timeout$|not reachable$|ICMP type'
  not_sent: '^No (?:gateway|router) found'
running_config:
  commands: [show ip, show ipv6]
  rewrite:
    - {find: '^NAME +: (\S+)\[\d\]', write: set pcname $1}
    - {find: '^DHCP SERVER', write: ip dhcp}
    - {find: '^IP/MASK +: ([1-9]\S+)\nGATEWAY +: ([1-9]\S+)', unless: '^DHCP SERVER', write: ip $1 $2}
    - {find: '^IP/MASK +: ([1-9]\S+)\nGATEWAY +: 0', unless: '^DHCP SERVER', write: ip $1}
    - {find: '^DNS +: ([\d.]+(?: +[\d.]+)?)$', unless: '^DHCP SERVER', write: ip dns $1}
    - {find: '^DOMAIN NAME +: (\S+)', unless: '^DHCP SERVER', write: ip domain $1}
    - {find: '^GLOBAL SCOPE +: (\S+)', write: ip $1}
    - {find: '^MTU +: (\d+)', unless: '^MTU +: 1500$', write: set mtu $1}
addresses:
  commands: [show ip, show ipv6]
  find: '^(?:IP/MASK|GLOBAL SCOPE) +: ([\da-f.:]+)/'
read_only:
  commands: ['^(?:show|ping|trace) ', '^(?:show|arp|history|version)$']
