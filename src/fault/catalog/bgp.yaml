- issue_key: bgp-remote-as
  fault_type: bgp
  issue_name: Wrong AS for a BGP neighbour
  severity: critical
  difficulty: beginner
  finding: bgp-open-refused
  site: bgp-neighbor
  when: remote_as != '64999'
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         neighbor {{ neighbor }} remote-as 64999
      undo: |
        {{ section }}
         neighbor {{ neighbor }} remote-as {{ remote_as }}
        {{ was('neighbor ' ~ neighbor) }}
  takes: 5
  symptom: &gone A partner's networks are gone, though its router answers pings.
  hints:
    - Find out why the session was last reset.
    - Look at the neighbours of {{ device }}.
  answer: "{{ device }} expects {{ neighbor }} in AS 64999. It should be `remote-as {{ remote_as }}`."

- issue_key: bgp-neighbor-address
  fault_type: bgp
  issue_name: Mistyped BGP neighbour address
  severity: critical
  difficulty: intermediate
  site: bgp-neighbor
  when: not was('neighbor ' ~ stray_neighbor)
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         no neighbor {{ neighbor }}
         neighbor {{ stray_neighbor }} remote-as {{ remote_as }}
      undo: |
        {{ section }}
         no neighbor {{ stray_neighbor }} remote-as ...
        {{ was('neighbor ' ~ neighbor) }}
  takes: 5
  symptom: *gone
  hints:
    - Check that each router tries to reach the other.
    - Look at the neighbours of {{ device }}.
  answer: "{{ device }} has the neighbour {{ stray_neighbor }}. It should be {{ neighbor }}."

- issue_key: bgp-neighbor-shutdown
  fault_type: bgp
  issue_name: BGP neighbour shut down
  severity: critical
  difficulty: beginner
  site: bgp-neighbor
  when: not was('neighbor ' ~ neighbor ~ ' shutdown')
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         neighbor {{ neighbor }} shutdown
      undo: |
        {{ section }}
         no neighbor {{ neighbor }} shutdown ...
  takes: 5
  symptom: A partner's networks have been gone since last night's maintenance.
  hints:
    - Check the state of the session on both routers.
    - Look at the neighbours of {{ device }}.
  answer: "{{ device }} has shut down its neighbour {{ neighbor }}. Type `no neighbor {{ neighbor }} shutdown`."

- issue_key: bgp-missing-network
  fault_type: bgp
  issue_name: Network not announced in BGP
  severity: major
  difficulty: intermediate
  site: bgp-network
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         no network {{ network }} ...
      undo: |
        {{ section }}
        {{ was('network ' ~ network) }}
  takes: 30
  symptom: One network cannot be reached from outside, though every BGP session is up.
  hints:
    - Compare what each router announces with what it should.
    - Look at the BGP process of {{ device }}.
  answer: "{{ device }} lacks `network {{ network }}` under `{{ section }}`."

- issue_key: bgp-filter
  fault_type: bgp
  issue_name: BGP filter that denies everything
  severity: major
  difficulty: advanced
  site: bgp-neighbor
  when: not was('neighbor ' ~ neighbor ~ ' prefix-list')
  ways:
    - devices: [frr, ios]
      inject: |
        ip prefix-list PEER-SANITY seq 5 permit 0.0.0.0/32
        {{ section }}
         neighbor {{ neighbor }} prefix-list PEER-SANITY in
         do clear ip bgp {{ neighbor }} soft in
      undo: |
        {{ section }}
         no neighbor {{ neighbor }} prefix-list PEER-SANITY ...
         do clear ip bgp {{ neighbor }} soft in
        no ip prefix-list PEER-SANITY ...
  takes: 5
  symptom: A partner's networks are gone, though the session is up and the partner says that it announces them.
  hints:
    - Compare what one router sends with what the other accepts.
    - Look at the policy of {{ device }} for {{ neighbor }}.
  answer: "{{ device }} filters {{ neighbor }} with the prefix list PEER-SANITY, which lets no real route in. Remove it."
