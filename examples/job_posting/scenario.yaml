# synergy run examples/job_posting --input job=technician --input needs="bike repair, a driving licence"
inputs: [job, needs]
documents: company.md
decision: null
roles:
  researcher:
    title: company researcher
  writer:
    title: recruitment writer
    instructions: Write plainly, to "you". Use no clichés, and promise nothing that the company does not offer.
  editor:
    title: editor
    instructions: Send back a posting that is over 300 words, hides the pay, or asks for more than the job needs.
phases:
  - name: research
    members: researcher
    goal: Find what a {job} would want to know about the company, its pay and its benefits.
    expects: A list of facts from the documents.
  - name: posting
    members: writer
    needs: research
    goal: "Write a job posting for a {job}. The job needs: {needs}."
    expects: Markdown, with a title, the work, what you need, what we offer, and how to apply.
    output: posting.md
    reviewer: editor
