# synergy run examples/stock_analysis --input ticker=KELP
decision: null
roles:
  analyst:
    title: financial analyst
    tools: [market.py:accounts, market.py:quote]
  researcher:
    title: news researcher
    tools: market.py:news
  adviser:
    title: investment adviser
    instructions: Take a side. Use only figures that your colleagues or your tools give.
phases:
  - name: numbers
    members: analyst
    goal: Work out the growth, margin, debt and valuation of {ticker}, beside its peer.
  - name: news
    members: researcher
    goal: Find what has happened at {ticker} that could move its price.
  - name: advice
    members: adviser
    needs: [numbers, news]
    goal: Say whether to buy, hold or sell {ticker}.
    expects: Markdown of under 250 words, with the advice first, then the case and the risks.
    output: advice.md
