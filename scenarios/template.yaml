# Check this file with `synergy check`. docs/scenarios.md lists every field.
version: 1

# Text, or a file beside this one. Sentences that end in "?" become the agenda.
problem: We are thinking of offering a free trial. What could we gain? What could go wrong?

boss: lead
roles:
  lead:
    title: team lead
    focus: Weighing the evidence and deciding.
  analyst:
    title: analyst
    focus: Evidence and opportunities.
  critic:
    title: critic
    focus: Risks and weak assumptions.

phases:
  - name: review
    goal: Answer the questions from every side.
    problem_questions: true
    hear_everyone: true

decision:
  question: Should we go ahead?
  options:
    go ahead: the gains outweigh the risks
    stop: the risks outweigh the gains

limits:
  turns: 12
