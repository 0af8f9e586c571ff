# Run it, and then bid with `synergy chat`: "@Auctioneer I bid 70".
version: 1
problem: We are selling a brass lamp at auction. The highest bid wins.

boss: owner
routing: catalogue
roles:
  owner:
    title: owner of the lamp
  auctioneer:
    member: auctioneer.asl
  dealer:
    member: dealer.asl
  guest:
    title: bidder
    kind: human

phases:
  - name: sale
    goal: Sell the lamp.
    deliverable: result of the sale
    members: auctioneer
    questions: Sell the lamp to the highest bidder.

decision:
  question: Was the lamp sold?
  options:
    sold: somebody bid and won
    unsold: nobody bid

limits:
  turns: 40
