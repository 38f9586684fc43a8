# IOS and IOS XE, on Dynamips, IOU or QEMU.
guess:
  types: [dynamips, iou]
  names: '(?i)\b(?:iosv|vios|io[ul]\b|ios[ _-]?xe|csr ?1000|c8000v|cat9k|catalyst)|\bios$'
ansible_network_os: cisco.ios.ios
prompt: '^\w[\w.-]*(?:\([\w./-]+\))?# ?$'
keys: {question_mark: "\x16?"}
boot: {timeout: 15m}
questions:
  - {at: 'initial configuration dialog\? \[yes/no\]: ?$', send: "no\r"}
  - {at: 'terminate autoinstall\? \[yes\]: ?$', send: "yes\r"}
  - {at: '^Press RETURN to get started', send: "\r"}
  - {at: '^\w[\w.-]*> ?$', send: "enable\r"}
rejected: '(?i)^% ?(?:invalid|incomplete|ambiguous|unknown|unrecognized|bad |error|inconsistent|cannot|can.t|ip addresses may not)|^(?:bad mask|command rejected|error:)|^%.* overlaps with'
configure:
  prompt: '\([\w./-]+\)# ?$'
  enter: [configure terminal]
  end: [end]
  skip: '^\s*(?:!|Building configuration|Current configuration)|^(?:version \d|boot-(?:start|end)-marker|Using \d+ out of|\S+# ?sh)|^\s*(?:end|enable|conf\w* t\w*|(?:do )?wr(?:ite)?(?: mem\w*)?|copy run\S* start\S*)\s*$'
  banner: '^\s*banner [\w-]+ +(\^C|\S)'
  questions:
    - {at: '\[confirm\] ?$', send: "\r"}
save:
  commands: [write memory]
  questions:
    - {at: '\[confirm\] ?$', send: "\r"}
  saved: '\[OK\]'
  written: '^! (?:Last configuration change|NVRAM config last updated)'
ping:
  command: ping {address} repeat 3 timeout 1
  stop_after: 15s
  replied: 'Success rate is [1-9]'
  no_reply: 'Success rate is 0 percent \(0/[1-9]'
  not_sent: '^% ?No valid (?:route|source)'
running_config:
  commands: [show running-config]
  implicit: '^ntp clock-period '
addresses:
  commands: [show ip interface brief, show ipv6 interface brief]
  find: '^(?:\S+ +| {4})((?:\d+\.){3}\d+|[\dA-Fa-f]*:[\dA-Fa-f:]+)(?: |$)'
read_only:
  commands: ['^(?:sh|sho|show|ping|traceroute) ']
  filters: '^(?:i|in|inc|include|e|ex|exclude|b|begin|sec|section|count)(?: |$)'
  except: '\btech'
