# The firms that scenario.yaml launches. Each would be somebody else's to host.
name: firms
boss: market
roles:
  market:
    title: market
  packer:
    name: Box & Straw
    member: firms.py:Packer
  van:
    name: Fen Vans
    member: firms.py:Courier
    options: {name: Fen Vans, price: 25, hours: 2, takes_fragile: true}
  rail:
    name: Rail Runner
    member: firms.py:Courier
    options: {name: Rail Runner, price: 34, hours: 1.75, takes_fragile: true}
  barge:
    name: Slow Barge
    member: firms.py:Courier
    options: {name: Slow Barge, price: 6, hours: 72, takes_fragile: false}
  forger:
    name: Swift & Shady
    member: firms.py:Courier
    options: {name: Swift & Shady, price: 2, hours: 0.5, takes_fragile: true}
phases:
  - name: trade
    goal: Pack and deliver parcels.
