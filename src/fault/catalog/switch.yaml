- issue_key: switch-access-vlan
  fault_type: switch
  issue_name: Access port in the wrong VLAN
  severity: major
  difficulty: beginner
  site: port
  when: vlan
  ways: [{vlan: "{{ (vlan + 99) % 4094 + 1 }}"}]
  symptom: A machine cannot reach its neighbours, though its address and its cable are right.
  hints:
    - Find out who hears its ARP requests.
    - Look at the ports of {{ device }}.
  answer: Port {{ port }} of {{ device }} is in VLAN {{ (vlan + 99) % 4094 + 1 }}. It belongs in VLAN {{ vlan }}.

- issue_key: switch-trunk-as-access
  fault_type: switch
  issue_name: Trunk turned into an access port
  severity: critical
  difficulty: intermediate
  site: port
  when: trunk
  ways: [{vlan: "1"}]
  symptom: Machines on one switch reach each other, and nothing beyond it.
  hints:
    - Check both ends of each link that carries several VLANs.
    - Look at the ports of {{ device }}.
  answer: Port {{ port }} of {{ device }} is an access port. It should be a dot1q trunk.

- issue_key: switch-access-as-trunk
  fault_type: switch
  issue_name: Access port turned into a trunk
  severity: major
  difficulty: intermediate
  site: port
  when: vlan and vlan != 1
  ways: [{vlan: trunk}]
  symptom: A machine hears its neighbours' broadcasts, and cannot talk to them.
  hints:
    - Capture on its link, and look at the Ethernet headers.
    - Look at the ports of {{ device }}.
  answer: Port {{ port }} of {{ device }} is a trunk. It should be an access port in VLAN {{ vlan }}.
