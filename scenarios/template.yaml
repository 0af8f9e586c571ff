# Check this file with `synergy check`. docs/scenarios.md lists every field.
version: 1

# Text, or a file beside this one. Sentences that end in "?" become the agenda.
problem: We are thinking of offering a free trial. What could we gain? What could go wrong?

boss: lead
roles:
  lead:
    title: team lead
    focus: You weigh the evidence and decide.
  analyst:
    title: analyst
    focus: You look for the evidence and the opportunity.
  critic:
    title: critic
    focus: You look for risks and weak assumptions.

phases:
  - name: review
    goal: Answer the questions from every side.
    problem_questions: true
    hear_everyone: true

decision:
  question: Should we go ahead?
  options: [go ahead, stop]

limits:
  turns: 12
