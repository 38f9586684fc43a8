- issue_key: host-address
  fault_type: host
  issue_name: Address from another subnet
  severity: major
  difficulty: beginner
  site: host
  ways:
    - inject: ip {{ stray_address }}/{{ prefix }} {{ stray_gateway }}
      undo: &restore ip {{ address }}/{{ prefix }} {{ gateway }}
  symptom: One user can reach nothing, while the others in the room are fine.
  hints:
    - Compare a machine that works with the one that does not.
    - Look at the settings of {{ device }}.
  answer: "{{ device }} has the address {{ stray_address }}. Type `ip {{ address }}/{{ prefix }}{{ gateway and ' ' ~ gateway }}`."

- issue_key: host-mask
  fault_type: host
  issue_name: Subnet mask too short
  severity: major
  difficulty: intermediate
  site: host
  when: gateway and prefix > 8
  ways:
    - inject: ip {{ address }}/8 {{ gateway }}
      undo: *restore
  symptom: One user reaches the gateway, and not the networks behind it.
  hints:
    - See which address the machine asks for with ARP.
    - Look at the settings of {{ device }}.
  answer: "{{ device }} has a /8 mask, so it takes remote addresses for local ones. It should be /{{ prefix }}."

- issue_key: host-gateway
  fault_type: host
  issue_name: Wrong default gateway
  severity: major
  difficulty: beginner
  finding: arp-unanswered
  site: host
  when: gateway and vacant_address
  ways:
    - inject: ip {{ address }}/{{ prefix }} {{ vacant_address }}
      undo: *restore
  symptom: One user reaches the machines in the room, and nothing further away.
  hints:
    - See which address the machine asks for with ARP.
    - Look at the settings of {{ device }}.
  answer: "{{ device }} has the gateway {{ vacant_address }}, which nobody has. It should be {{ gateway }}."

- issue_key: host-no-gateway
  fault_type: host
  issue_name: No default gateway
  severity: major
  difficulty: beginner
  site: host
  when: gateway
  ways:
    - inject: ip {{ address }}/{{ prefix }}
      undo: *restore
  symptom: One user reaches the machines in the room, and nothing further away.
  hints:
    - Check whether the machine sends anything at all.
    - Look at the settings of {{ device }}.
  answer: "{{ device }} has no gateway. It should be {{ gateway }}."

- issue_key: host-duplicate-address
  fault_type: host
  issue_name: Duplicate address
  severity: major
  difficulty: intermediate
  site: host
  when: twin
  ways:
    # VPCS refuses an address that is in its ARP table, or that answers.
    - inject: |
        clear arp
        ip {{ twin_address }}/{{ prefix }} {{ gateway }}
      undo: *restore
      offline: true
  symptom: Since a machine was set up again, one address no longer answers and another behaves oddly.
  hints:
    - Count the replies to one ARP request.
    - Compare the settings of {{ device }} and {{ twin }}.
  answer: "{{ device }} has taken {{ twin_address }}, the address of {{ twin }}. Its own is {{ address }}."
