# Any device with a prompt that ends in #, >, $ or %. Every other profile starts from this one.
prompt: '^(?:[\w\[<~/][\w.@:/~()\[\] -]{0,80})?[A-Za-z~/)\]][\w.-]* ?[#>$%] ?$|^[~/]? ?[#$] $'
# A kernel message, a Cisco-style one or a syslog line.
log: '\[ *\d+\.\d{6}\] |(?:\d{6}: )?(?:[*.]?[A-Z][a-z]{2} +\d+ [\d:.]+(?: \w+)?: |\d\d:\d\d:\d\d: )?%[A-Z][A-Z0-9_-]*-\d-\w+ ?:|Message from syslogd'
keys:
  enter: "\r"
  clear: "\x05\x15\r" # Ctrl-E first, as Ctrl-U spares what is right of the cursor
  interrupt: "\x03"
  question_mark: "?"
boot:
  timeout: 10m
  silence: 10s
  loader: '(?i)^(?:grub|loader|rommon \d+ |ipxe|shell)>|^boot: *$|autoboot|automatically in|(?:hit|press) any key to (?:stop|interrupt)|to boot immediately'
command_timeout: 60s
login:
  user_prompt: '(?i)^(?:\S+ )?(?:login|username): ?$'
  password_prompt: '(?i)^password: ?$'
pager:
  - {at: '(?i)^ *<?-+ ?\(?more\b.*$', send: " "}
  - {at: '^\(END\) ?$', send: q}
