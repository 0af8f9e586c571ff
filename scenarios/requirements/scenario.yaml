version: 1

# A specification, one need to a sentence. This one repeats itself once and contradicts itself once.
problem: problem.md

boss: owner
routing: catalogue
roles:
  owner:
    title: product owner
    focus: Whether the requirements are ready to build from.
  manager:
    title: requirements manager
    member: members.py:manager
  generator:
    title: requirements writer
    member: members.py:generator
  correctness:
    title: validator of correctness
    member: members.py:correctness
  redundancy:
    title: validator of non-redundancy
    member: members.py:redundancy
  satisfiability:
    title: validator of satisfiability
    member: members.py:satisfiability
  consensus:
    title: keeper of the consensus
    member: members.py:consensus

# The manager gets the tasks. The others work on messages.
phases:
  - name: review
    goal: Draft the requirements and validate each.
    deliverable: verdicts on the drafts
    members: manager
    questions: Turn the specification into atomic requirements.
  - name: result
    goal: List what was accepted and what is still open.
    deliverable: accepted requirements and open points
    members: manager
    headline: true
    questions:
      - Which requirements were accepted?
      - Which points are still open?

decision:
  question: Does any point of the specification remain open?
  options:
    revise: a point is open, as when two requirements conflict
    ready: no point is open

limits:
  turns: 30
