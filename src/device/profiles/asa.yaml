extends: ios
guess: {names: '(?i)\basa(?:v|\d|\b)'}
ansible_network_os: cisco.asa.asa
prompt: '^\w[\w./-]*(?:\([\w./-]+\))?# $'
login:
  password_prompt: '^(?:Enter +|Repeat +)?Password: ?$'
  factory: {user: "", password: ""}
questions:
  - {at: 'interactive prompts \[yes\]\? ?$', send: "no\r"}
  - {at: '^\w[\w./-]*> $', send: "enable\r"}
rejected: '^ERROR:'
configure:
  skip: '^\s*[!:]|^(?:ASA Version|Cryptochecksum:|\S+# ?sh)|^\s*(?:end|enable|conf\w* t\w*|wr(?:ite)?(?: mem\w*)?)\s*$'
  banner: null # each line of one is a command of its own
  questions:
    - {at: '\[Y\]es, \[N\]o, \[A\]sk later: ?$', send: "A\r"}
ping:
  not_sent: 'No route to host'
addresses:
  commands: [show interface ip brief, show ipv6 interface brief]
