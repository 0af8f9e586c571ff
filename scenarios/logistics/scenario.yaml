# The packer and the couriers are simulated, each in a process of its own. No parcel moves.
version: 1
problem: >-
  I need to send a parcel from my office in Cambridge to Liverpool Street in London.
  It holds a glass vase, so it is fragile. It must arrive by 5 PM tomorrow.

boss: concierge
routing: contract-net
auction:
  grant: 60
launch:
  - synergy host firms.yml --role packer --tag packaging --json
  - synergy host firms.yml --role van --tag courier --json
  - synergy host firms.yml --role rail --tag courier --json
  - synergy host firms.yml --role barge --tag courier --json
  - python forger.py

roles:
  concierge:
    title: concierge
  planner:
    member: planner.py:Planner
  packer:
    find: {can: pack a fragile item, tags: packaging}
    timeout: 86400
  courier:
    find: {can: deliver a parcel, tags: courier}
    timeout: 604800

phases:
  - name: plan
    goal: Find out what has to be done.
    deliverable: list of tasks
    members: planner
    questions: What has to be done to send the parcel?
  - name: ship
    goal: Get the parcel to its destination in time.
    deliverable: record of the shipment
    members: [packer, courier]
    only_follow_ups: true
    follow_ups: 6

decision:
  question: Has the parcel been delivered?
  options:
    delivered: a courier has delivered the parcel
    not delivered: no courier has delivered it

prompts:
  summarise: |
    {% for line in findings %}
    - {{ line }}
    {% endfor %}

    Repeat these reports in one short sentence. Add nothing.
  synthesise: |
    {{ findings }}

    Tell the sender in one short sentence what has happened to the parcel.
  prioritise: |
    {{ findings }}

    The parcel is {{ choice }}. Reply in JSON with three "priorities": what is left for the sender to do now, such as whom to tell, rate or ask.
