extends: linux
guess: {names: '(?i)vyos|vyatta'}
ansible_network_os: vyos.vyos.vyos
prompt: '^[\w.-]+@[\w.-]+(?::\S*\$|#) $'
keys: {question_mark: "\x16?"}
boot: {timeout: 10m}
login:
  factory: {user: vyos, password: vyos}
pager:
  - {at: '^:$', send: " "}
  - {at: '^\(END\) ?$', send: q}
rejected: '(?:Set|Delete|Commit) failed|Invalid command|is not valid|Incomplete command|command not found'
configure:
  prompt: '# $'
  enter: [configure]
  commit: [commit]
  end: [exit]
  abort: [exit discard]
  run_prefix: "run "
  verify: null
  skip: '^\s*(?:#|//)|^\s*(?:configure|commit|save|exit)\s*$'
save:
  commands: [configure, save, exit]
  saved: '^Done|^Saving configuration|^\[edit\]'
ping:
  command: ping {address} count 2 deadline 3
running_config: {commands: [show configuration commands]}
read_only:
  commands: ['^(?:show|ping|traceroute) ']
  filters: '^(?:match|count|no-more)(?: |$)'
  except: '\btech'
