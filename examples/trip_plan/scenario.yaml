# synergy run examples/trip_plan --input interests="food and old streets" --input month=May
inputs:
  interests:
  month:
  cities: Lisbon, Kraków, Bologna
  days: 3
  budget: €700
decision: null
roles:
  scout:
    title: travel scout
    tools: [travel.py:weather, travel.py:prices]
  guide:
    title: local guide
    instructions: Name real places, grouped so that each day can be walked. Give no prices or opening hours.
  planner:
    title: trip planner
phases:
  - name: choice
    members: scout
    goal: Choose one of {cities} for {days} days in {month}, on {budget}, for someone who likes {interests}.
    expects: The city, why, and what the others lose on.
  - name: sights  # This and the next need only the choice, so they run at once.
    members: guide
    needs: choice
    goal: Pick what to see, do and eat there.
  - name: costs
    members: scout
    needs: choice
    goal: Work out what the trip costs, and what is left of {budget}.
  - name: plan
    members: planner
    needs: [choice, sights, costs]
    goal: Plan {days} days in the chosen city.
    expects: Markdown, with a section for each day, a table of costs and what to pack.
    output: plan.md
