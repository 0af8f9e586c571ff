version: 1

# The problem and its hypotheses are an example. `--problem` replaces both.
problem: problem.md
hypotheses:
  - Homes save at least 10% of their energy on average.
  - At least 70% of users use the app every week.
  - At least 60% of users use the AI feature.
  - At most 10% of users have device integration problems.

boss: product_manager

# A role's notes are in rag_corpora/KEY.
roles:
  product_manager:
    name: Alex
    title: product manager
    focus: You own the product's direction and make the decisions.
  market_research:
    name: Sam
    title: market research analyst
    focus: You care about customer segments, data and what explains it.
  design:
    name: Jamie
    title: product designer
    focus: You care about features, onboarding and ease of use.
  sales:
    name: Taylor
    title: sales manager
    focus: You care about competitors, buyers' objections and revenue.

phases:
  - name: build
    goal: Define the smallest product that tests our hypotheses.
    deliverable: MVP scope and its regulatory constraints
    questions:
      - Which features must the minimum viable product include, and which can wait?
      - Which privacy, safety and consumer regulations constrain this product, and how do we comply?

  - name: measure
    goal: Plan how to measure what we do not know yet.
    deliverable: experiment plan and its metrics
    with_hypotheses: true
    questions:
      - Which experiment should we run next, with which test group and control group, and for how long?
      - Which metrics should we track, and what target counts as success for each?

  - name: learn
    goal: Work out what the evidence tells us.
    deliverable: insights
    problem_questions: true
    hear_everyone: true
    questions: # Used when the problem asks none.
      - What are the top insights from the evidence?
      - Where do users struggle most, and why?
      - What is our competitive position?

  - name: pivot-or-persevere
    goal: Decide whether to change direction.
    deliverable: case for and against a pivot
    with_hypotheses: true
    decides: true
    questions:
      - Which hypotheses held and which did not, and can the gaps be closed without a pivot?

  - name: iterate
    goal: Turn the decision into the next cycle's work.
    deliverable: work for the next cycle
    follow_ups: 1

decision:
  question: Should we persevere with the product and improve it, or pivot to a different product or customer?
  options: [persevere, pivot]

limits:
  turns: 30
