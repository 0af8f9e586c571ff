version: 1

# The incident, its logs and the tools' data are an example. `--problem` leaves them all out.
problem: problem.md

boss: commander
routing: catalogue
roles:
  commander:
    name: Morgan
    title: incident commander
    focus: The root cause, and what prevents a repeat.
  reliability:
    name: Kim
    title: reliability engineer
    focus: Metrics, and which parts of the system were healthy.
    tools:
      - {function: "tools.py:check_health", example: true}
  database:
    name: Dana
    title: database engineer
    focus: The database's log, connections and queries.
    documents: logs/database.log
  network:
    name: Noor
    title: network engineer
    focus: The load balancer's log, traffic and packet loss.
    documents: logs/balancer.log
  release:
    name: Ravi
    title: release engineer
    focus: Releases, rollbacks and changes to the configuration.
    documents: logs/deploy.log
    tools:
      - {function: "tools.py:config_changes", example: true}

phases:
  - name: investigate
    goal: Find out what each part of the system did during the incident.
    deliverable: account of the incident
    parallel: true
    questions:
      - Which parts of the system were healthy, by the metrics?
      - What does the database's log show about connections and queries?
      - What does the load balancer's log show about traffic and packet loss?
      - What did the last release change in the configuration?

decision:
  question: What was the root cause of the incident?
  options:
    release: a change that we deployed broke the service
    database: the database itself failed or slowed down
    network: requests were lost on their way
    provider: an outside service failed

rules: runbook.lp

limits:
  turns: 16
