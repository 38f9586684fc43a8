guess:
  types: [docker]
  names: '(?i)linux|alpine|debian|ubuntu|centos|fedora|rocky|alma|kali|openwrt|cirros|tiny ?core|micro ?core'
prompt: '^(?:[\w(\[~/-][^#$]{0,200})?[#$] $'
boot: {timeout: 5m}
rejected: '^exit status [1-9]|^\S*sh: .+: (?:command )?not found$'
configure:
  continuation: '^> $'
  verify: echo "exit status $?"
  skip: '^\s*#'
ping:
  command: ping -c 2 -W 1 {address}
  stop_after: 10s
  replied: 'bytes from \S+ (?:icmp_)?seq=\d+'
  no_reply: '^[1-9]\d* packets transmitted'
  not_sent: '(?:sendto|sendmsg|connect): Network (?:is )?unreachable'
addresses:
  commands: [ip addr show]
  find: '^ +inet6? ([\da-f.:]+)'
read_only:
  commands:
    - '^ip(?: -(?:4|6|br|brief|s|d|o|j))* (?:a|addr|address|l|link|r|route|n|neigh|rule)(?: (?:show|list|get)(?: .*)?)?$'
    - '^(?:ping6?|traceroute6?|tracepath|cat|ls|ps|df|free|uname|id|nslookup)(?: |$)'
    - '^(?:ss|netstat)(?: -[anptulr46]+)*$'
    - '^(?:hostname|uptime|date|ifconfig|arp|route)$|^(?:ifconfig -a|arp -[an]+|route -n)$'
  filters: '^(?:grep|head|tail|wc)(?: |$)'
