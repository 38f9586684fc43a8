- issue_key: static-missing
  fault_type: static
  issue_name: Static route missing
  severity: major
  difficulty: beginner
  site: static-route
  ways:
    - devices: [frr, ios]
      inject: no ip route {{ route }}
      undo: ip route {{ route }}
  symptom: A remote network has been unreachable since someone tidied up a config.
  hints:
    - Look the destination up in each routing table, there and back.
    - Look at the routes of {{ device }}.
  answer: "{{ device }} lacks `ip route {{ route }}`."

- issue_key: static-next-hop
  fault_type: static
  issue_name: Static route to the wrong next hop
  severity: major
  difficulty: intermediate
  finding: arp-unanswered
  site: static-route
  when: vacant_address
  ways:
    - devices: [frr, ios]
      inject: |
        no ip route {{ route }}
        ip route {{ destination }} {{ vacant_address }}
      undo: |
        no ip route {{ destination }} {{ vacant_address }} ...
        ip route {{ route }}
  symptom: A remote network is unreachable, though every router has a route to it.
  hints:
    - Ping the next hop of each route.
    - Look at the routes of {{ device }}.
  answer: "{{ device }} sends {{ destination }} to {{ vacant_address }}, which nobody has. The next hop is {{ via }}."

- issue_key: static-black-hole
  fault_type: static
  issue_name: Static route to nowhere
  severity: major
  difficulty: intermediate
  site: static-route
  ways:
    - devices: [frr, ios]
      inject: |
        no ip route {{ route }}
        ip route {{ destination }} Null0
      undo: |
        no ip route {{ destination }} Null0 ...
        ip route {{ route }}
  symptom: Packets for a remote network vanish, though every router has a route to it.
  hints:
    - Find the router that packets enter and do not leave.
    - Look at the routes of {{ device }}.
  answer: "{{ device }} discards {{ destination }} through Null0. The route should be `ip route {{ route }}`."
