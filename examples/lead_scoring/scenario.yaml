# synergy batch examples/lead_scoring examples/lead_scoring/leads.csv
inputs: [company, message]
problem: >
  We lease electric cargo bikes, with repairs included, to firms that deliver within Leeds.
  A bike carries up to 150 kg. We do not sell bikes, and we serve no other city.
decision: null
roles:
  analyst:
    title: sales analyst
    instructions: Score the fit first, then how soon and how many. A lead that we cannot serve gets under 20.
  writer:
    title: account manager
phases:
  - name: score
    members: analyst
    goal: "Score the lead {company}, who wrote: {message}"
    output: lead.py:Score
  - name: email
    members: writer
    when: score.score >= 60
    goal: "Answer {company}, who wrote: {message}"
    expects: An email of under 80 words that proposes a call.
