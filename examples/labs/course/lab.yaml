# A copy for each student, each on a network of its own:
#   labctl apply --roster roster.csv
# The task: the printer has no address. Give it 10.N.0.9/24 and `save`.
name: course

defaults: {template: VPCS}

nodes:
  SW1: {template: Ethernet switch}
  PC1..2: {ip: "10.{{ student.n }}.0.{{ i }}/24"}
  Printer: {}

links:
  - PC1..2 -- SW1:e1..2
  - Printer -- SW1:e3

notes:
  task:
    text: "{{ student.id }}, group {{ student.group }}: give the printer 10.{{ student.n }}.0.9/24"
    at: [-200, -250]

tests:
  hosts: {from: PC1, ping: PC2}
  printer: {from: PC1, ping: "10.{{ student.n }}.0.9", points: 4}
