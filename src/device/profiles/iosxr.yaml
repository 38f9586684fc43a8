extends: ios
guess: {names: '(?i)ios[ _-]?xr|\bxrv|\bxrd\b'}
ansible_network_os: cisco.iosxr.iosxr
prompt: '^RP/\w+/\w+/CPU\d:[\w.-]+(?:\([\w./-]+\))?# ?$'
log: '(?:RP|LC)/\w+/(?:\w+/)?CPU\d:[A-Z][a-z]{2} +\d+ [\d:.]+'
boot: {timeout: 30m}
login:
  user_prompt: '^ *(?:Username|Enter root-system username): ?$'
  password_prompt: '^ *(?:Password|Enter secret(?: again)?): ?$'
questions:
  - {at: '^Press RETURN to get started', send: "\r"}
rejected: '^% ?(?:Invalid|Incomplete|Ambiguous|Failed|Bad |This command is not authorized)'
configure:
  commit: [commit]
  abort: [abort]
  run_prefix: "do "
  skip: '^\s*(?:!|Building configuration)|^[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ [\d:.]+ \w+$|^\S+# ?sh|^\s*(?:end|commit|conf\w*(?: t\w*)?)\s*$'
save: null # a commit is permanent
ping:
  command: ping {address} count 3 timeout 1
addresses:
  commands: [show ipv4 interface brief, show ipv6 interface brief]
read_only:
  except: '\b(?:tech|file?\b)'
