- issue_key: interface-shutdown
  fault_type: interface
  issue_name: Interface shut down
  severity: critical
  difficulty: beginner
  site: interface
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         shutdown
      undo: |
        {{ section }}
         no shutdown
  symptom: A whole network has been unreachable since last night's maintenance.
  hints:
    - Check the state of each router interface on the path.
    - Look at the interfaces of {{ device }}.
  answer: "{{ interface }} of {{ device }} is shut down. Type `no shutdown`."

- issue_key: interface-address
  fault_type: interface
  issue_name: Mistyped interface address
  severity: critical
  difficulty: beginner
  site: interface
  ways:
    - devices: [frr]
      inject: |
        {{ section }}
         no ip address {{ address }}/{{ prefix }}
         ip address {{ stray_address }}/{{ prefix }}
      undo: |
        {{ section }}
         no ip address ...
        {{ was('ip address') }}
    - devices: [ios]
      inject: |
        {{ section }}
         ip address {{ stray_address }} {{ mask }}
      undo: |
        {{ section }}
         ip address {{ address }} {{ mask }}
  symptom: A whole network has been unreachable since last night's maintenance, though all interfaces are up.
  hints:
    - Ping from each router to its direct neighbours.
    - Compare the addresses of {{ device }} with the diagram.
  answer: "{{ interface }} of {{ device }} has the address {{ stray_address }}. It should be {{ address }}/{{ prefix }}."

- issue_key: interface-mtu
  fault_type: interface
  issue_name: MTU too small
  severity: major
  difficulty: advanced
  site: interface
  ways:
    # The interface is bounced because OSPF compares MTUs only when an adjacency forms.
    - devices: [ios]
      inject: |
        {{ section }}
         ip mtu 576
         shutdown
         no shutdown
      undo: |
        {{ section }}
         no ip mtu ...
         no shutdown
        {{ was('ip mtu') }}
    # FRR has no command for the MTU, so the link drops what would not fit.
    - impair: {drop: greater 591}
  symptom: Small packets get across a link, and whatever needs large ones does not.
  hints:
    - Ping with packets of different sizes.
    - Look at {{ interface }} of {{ device }} and at its link.
  answer: "{{ interface }} of {{ device }} carries only 576 bytes. Remove its `ip mtu`, or the filter on {{ link }}."
