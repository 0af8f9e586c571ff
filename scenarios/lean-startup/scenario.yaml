version: 1

# The problem, its table and its hypotheses are an example. `--problem` replaces them all.
problem: problem.md
documents: generated_trial.csv
experiment: false
vital:
  - Homes save at least 10% of their energy on average.
  - At least 70% of users use the app every week.
hypotheses:
  - At least 60% of users use the AI feature.
  - At most 10% of users have device integration problems.

boss: product_manager

# A role's notes are in rag_corpora/KEY.
roles:
  product_manager:
    name: Alex
    title: product manager
    focus: The product's direction and the decisions.
  market_research:
    name: Sam
    title: market research analyst
    focus: Trial data, insights, experiments, metrics and regulations.
  design:
    name: Jamie
    title: product designer
    focus: Product features, onboarding and ease of use.
  sales:
    name: Taylor
    title: sales manager
    focus: Competitors, buyers' objections, pricing and revenue.

phases:
  - name: build
    goal: Define the smallest product that tests our hypotheses.
    deliverable: MVP scope and its regulatory constraints
    if_open: true
    planning: true
    parallel: true
    questions:
      - Which features must the minimum viable product include, and which can wait?
      - Which privacy, safety and consumer regulations constrain this product, and how do we comply?

  - name: measure
    goal: Plan how to measure what we do not know yet.
    deliverable: experiment plan and its metrics
    if_open: true
    planning: true
    with_hypotheses: true
    questions:
      - Which experiment should we run next, with which test group and control group, and for how long?
      - Which metrics should we track, and what target counts as success for each?

  - name: learn
    goal: Work out what the evidence tells us.
    deliverable: insights
    if_open: true
    problem_questions: true
    questions: # Used when the problem asks none.
      - What are the top insights from the evidence?
      - Where do users struggle most, and why?
      - What is our competitive position?

  - name: pivot-or-persevere
    goal: Decide whether to change direction.
    deliverable: reasons for the decision
    if_open: true
    with_hypotheses: true
    decides: true
    questions:
      - What do the hypotheses tell us about whether to pivot?

  - name: iterate
    goal: Turn the decision into the next cycle's work.
    deliverable: next priorities
    if_open: true
    questions:
      - Which of the issues that customers face should we fix first?
    follow_ups: 1

decision:
  question: Does the evidence show that customers get real value from the product?
  options:
    persevere: customers get real value from the product, and its problems can be fixed
    pivot: customers do not get value from the product
  derived_by: next_move(X) # From kb/lean_startup.lp.
  verdicts: # In an experiment, the change under test is the course.
    ship: persevere
    keep testing: persevere
    fix the test: persevere
    keep control: pivot
    persevere: persevere
    test further: persevere
    pivot: pivot

critic: true # A member attacks the draft memo with the tools.

limits:
  turns: 30
