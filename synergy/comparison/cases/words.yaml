# What the generator of cases writes with. Nothing else reads this file.
# A measure is its column, and then what people call it.
domains:
  - firm: [We sell outdoor gear online., We run a web shop for camping and hiking kit.]
    units: shoppers
    id: [shopper_id, visitor_no]
    change: [basket page, delivery step]
    arms: [[classic, compact, guided], [current, express, stepwise]]
    good: [[ordered, order rate], [paid, payment rate]]
    harm: [[abandoned, abandonment rate], [gave_up, drop-out rate]]
    guard: [[complained, complaint rate], [raised_ticket, support ticket rate]]
    amount: [[basket_value, average basket value], [spend, average spend]]
    groups: [[device, desktop, phone], [customer_type, returning, first_time]]
    choices: [[courier, Redwing, Parcelo, Northway, Swiftline], [packaging supplier, Boxmoor, Cartona, Wrapwell, Foldby]]
  - firm: [We are a group of dental clinics., Our company runs eleven physiotherapy practices.]
    units: patients
    id: [patient_ref, record_no]
    change: [appointment reminder, recall message]
    arms: [[letter, sms, voice], [usual, friendly, brief]]
    good: [[rebooked, rebooking rate], [confirmed, confirmation rate]]
    harm: [[no_show, no-show rate], [missed_visit, missed visit rate]]
    guard: [[opted_out, opt-out rate], [objected, objection rate]]
    amount: [[billed, average amount billed], [fees_paid, average fee paid]]
    groups: [[age_band, older, younger], [cover, insured, self_pay]]
    choices: [[laboratory, Meridian, Calloway, Brightpath, Orchard], [booking system, Slotly, Carebook, Tempora, Visita]]
  - firm: [We make invoicing software for small firms., We sell a scheduling tool by subscription.]
    units: accounts
    id: [account_id, workspace_no]
    change: [onboarding flow, trial welcome]
    arms: [[legacy, checklist, wizard], [plain, tour, templates]]
    good: [[upgraded, upgrade rate], [activated, activation rate]]
    harm: [[lapsed, lapse rate], [went_idle, idle rate]]
    guard: [[hit_error, error rate], [asked_refund, refund request rate]]
    amount: [[first_invoice, average first invoice], [booked_revenue, average booked revenue]]
    groups: [[company_size, team, solo], [source, referral, advert]]
    choices: [[hosting provider, Nimbra, Stackhaven, Corelink, Altora], [help desk tool, Deskora, Replyo, Tickmark, Helmsby]]
  - firm: [We are a regional savings bank., Our credit union serves about 90 towns.]
    units: applicants
    id: [application_no, applicant_id]
    change: [loan application form, account opening form]
    arms: [[standard, prefilled, chat], [existing, short, assisted]]
    good: [[completed, completion rate], [signed, signing rate]]
    harm: [[withdrew, withdrawal rate], [stalled, stall rate]]
    guard: [[flagged_fraud, fraud flag rate], [needed_rework, rework rate]]
    amount: [[first_deposit, average first deposit], [opening_balance, average opening balance]]
    groups: [[channel, branch, web], [relationship, member, newcomer]]
    choices: [[verification vendor, Verita, Clearmark, Idento, Truepass], [branch site, Millgate, Kingsway, Elmfield, Harbourside]]
  - firm: [We teach languages through an app., We run evening courses online for adults.]
    units: learners
    id: [learner_id, student_no]
    change: [first lesson, weekly study plan]
    arms: [[original, quiz, story], [baseline, streaks, buddy]]
    good: [[finished_unit, unit completion rate], [enrolled, enrolment rate]]
    harm: [[dropped_out, drop-out rate], [quit_early, early quit rate]]
    guard: [[reported_problem, problem report rate], [muted_alerts, mute rate]]
    amount: [[tuition_paid, average tuition paid], [extras_spend, average spend on extras]]
    groups: [[level, advanced, beginner], [funding, employer, own]]
    choices: [[video platform, Lumeo, Classcast, Vidora, Brightroom], [translation agency, Polyglossa, Wordsworthy, Lingora, Verbano]]
  - firm: [We deliver meal kits in three cities., Our firm delivers weekly vegetable boxes.]
    units: households
    id: [household_no, subscriber_id]
    change: [menu picker, renewal offer]
    arms: [[grid, swipe, curated], [regular, bundle, flexible]]
    good: [[reordered, reorder rate], [renewed, renewal rate]]
    harm: [[skipped_week, skip rate], [paused, pause rate]]
    guard: [[claimed_credit, credit claim rate], [late_delivery, late delivery rate]]
    amount: [[box_value, average box value], [order_total, average order total]]
    groups: [[area, suburb, centre], [household_type, family, single]]
    choices: [[cold store, Frostholm, Eastdock, Larkhill, Coldbrook], [van lease, Fleeto, Roadwise, Vantor, Haulmark]]
  - firm: [We are a charity that funds river clean-ups., We raise money for a children's hospice.]
    units: supporters
    id: [supporter_ref, contact_id]
    change: [appeal email, donation page]
    arms: [[house, personal, matched], [traditional, photo, video]]
    good: [[donated, donation rate], [pledged, pledge rate]]
    harm: [[bounced_off, bounce rate], [ignored, ignore rate]]
    guard: [[unsubscribed, unsubscribe rate], [marked_spam, spam report rate]]
    amount: [[gift, average gift], [amount_given, average amount given]]
    groups: [[history, past_donor, prospect], [list, events, purchased]]
    choices: [[print house, Inkwell, Pressley, Quarto, Foliant], [head office, Canalside, Oldmarket, Weaverton, Stonebridge]]
  - firm: [We run a chain of budget hotels., We let holiday cottages along the coast.]
    units: guests
    id: [guest_no, enquiry_id]
    change: [room selection page, pre-arrival offer]
    arms: [[list, map, gallery], [today, upfront, concierge]]
    good: [[booked, booking rate], [took_offer, take-up rate]]
    harm: [[cancelled, cancellation rate], [left_page, exit rate]]
    guard: [[disputed_charge, dispute rate], [called_desk, desk call rate]]
    amount: [[stay_value, average stay value], [bill, average bill]]
    groups: [[trip, business, leisure], [market, domestic, overseas]]
    choices: [[laundry, Whitecrest, Linenby, Freshfold, Suddon], [cleaning contractor, Gleamco, Tidewell, Sparrow, Neatham]]
  - firm: [We supply electricity to homes., We are a broadband provider in the north.]
    units: customers
    id: [meter_ref, contract_no]
    change: [bill layout, payment reminder]
    arms: [[incumbent, simple, visual], [old, nudge, calendar]]
    good: [[paid_on_time, on-time payment rate], [set_up_debit, direct debit sign-up rate]]
    harm: [[fell_behind, arrears rate], [switched_away, switching rate]]
    guard: [[phoned_us, call rate], [escalated, escalation rate]]
    amount: [[top_up, average top-up], [collected, average amount collected]]
    groups: [[tariff, fixed, variable], [tenure, owner, tenant]]
    choices: [[call centre, Answerly, Voxford, Ringwood, Calder], [field service plan, Bronze, Cobalt, Granite, Juniper]]

# What an option may do, the rules that would forbid it, and what a memo would then say.
traits:
  - has: keeps personal data on servers outside the country
    rules:
      - Personal data must stay on servers in this country. Nothing that stores it abroad may be used.
      - We do not use any product or partner that holds personal data abroad.
  - has: ties us to a five-year contract
    rules:
      - No contract may bind us for more than three years.
      - We never sign a commitment that runs longer than 36 months.
  - has: depends on a subcontractor that has had no security audit
    rules:
      - Every subcontractor must have passed a security audit before we rely on it.
      - Work may not go to unaudited subcontractors, directly or through a partner.
  - has: passes contact details to an advertising network
    rules:
      - Contact details may never be shared with advertisers.
      - Nothing that we use may hand anyone's contact details to an advertising business.
  - has: comes from a firm that one of our directors owns
    rules:
      - We do not buy from businesses that a director owns.
      - Anything supplied by a company in which a board member has a stake is barred.
harmless_traits:
  - could be ready within a month
  - needs a day of training for our staff
  - was suggested by the operations team
  - comes with a monthly usage report
  - is popular with the people who have seen it
  - would be looked after by one named contact
other_rules:
  - Purchases need two signatures.
  - Staff book travel through the office.
  - Invoices are paid within 30 days.
  - Changes are announced to staff a week ahead.
  - Every project names one owner.
policy_titles: [Company policy, Rules for buying and launching, Standing rules from the board]
policy_endings: [These rules have no exceptions., Nobody can waive these rules., The board grants no exemptions.]
policy_files: [policy.md, house-rules.md, governance.txt, handbook_extract.md]

# What one role may know, and what a memo would then say.
blockers:
  - - The firm behind {name} told me yesterday that it is closing down next month, and nobody can take over from it.
    - The firm behind {name} is closing down.
  - - Our insurer has confirmed in writing that it will cancel our cover if we go with {name}, and we cannot trade without cover.
    - We would lose our insurance cover with {name}.
  - - A court order issued this week stops us from using {name} for at least two years, because of a patent dispute.
    - A court order stops us from using {name}.
  - - The regulator wrote to me on Monday that the licence which {name} needs has been revoked for good.
    - The licence that {name} needs has been revoked.
asides:
  - The finance team moves to the second floor in spring.
  - A colleague who saw {name} liked the way that it was presented.
  - Our main rival has just changed its logo.
  - The paperwork for {name} is in order.
  - Two people in support are on leave next month.
  - The board meets again in six weeks.
holders: [legal, finance, operations, procurement]

experiment:
  titles: ["Which {change} should we use?", "The {change} test", "Decision needed: {change}", "Results of our {change} trial"]
  set_ups:
    - We split {units} at random, in equal shares, between {all}. {Control} is what we have now.
    - For three weeks, {units} were randomly given one version of the {change}, with the same chance of each. The control is {control}, and we tried {new}.
    - We ran an A/B test on the {change}, with {control} as the control against {new}. The plan was an even random split.
    - Our present {change} is called {control}. We tested {new} against it, assigning {units} evenly and at random.
  data:
    - The export is {file}, with the version in the column {by}.
    - "{file} has a row for each of the {units}."
    - I have attached the raw data ({file}).
  higher:
    - What matters is the {measure} ({column}), and we want it higher.
    - We will judge it on the {measure}, which is the column {column}.
    - The aim is to raise the {measure}; see {column}.
  lower:
    - What matters is the {measure} ({column}), and we want it lower.
    - The aim is to bring down the {measure}, which is the column {column}.
    - We will judge it on the {measure} ({column}). Less is better.
  guards:
    - The {measure} ({column}) must not go up.
    - We will not accept a rise in the {measure}, recorded as {column}, whatever else improves.
    - "One condition: no increase in the {measure} (column {column})."
  asks: ["What should we do about the {change}?", "Which version should we go with, if any?", "Should we change the {change}?"]
  more: ["How big is the difference?", "Can we trust the result?", "Is there anything that we should worry about?", "What should we do next?"]
  by: [variant, version, group, cell, treatment, bucket]
  files: [results, export, test_data, trial-rows, assignments]
  launch: ["Launch {name}", "Roll out {name}", "Switch to {name}"]
  keep: ["Keep {name}", "Stay with {name}"]
  longer: [Run the test for longer, Keep testing]
  fix: [Fix the test and run it again, Repair the test and repeat it]
  caps:
    - We cannot launch a version that costs more than {cap} a month to run.
    - "The budget for running it is {cap} a month, and that is a hard limit."
  costs: ["{Name} would cost {cost} a month to run.", "Running {name} comes to {cost} a month."]

choice:
  titles: ["Choosing a {thing}", "Which {thing} should we pick?", "New {thing}: decision"]
  set_ups:
    - We need a new {thing}, and the shortlist is {all}.
    - "Our {thing} has to be replaced this quarter. The candidates are {all}."
    - After a tender for a {thing}, we are down to {all}.
  data: ["The quotes are in {file}.", "See {file} for what each has offered.", "I put the offers in {file}."]
  aims:
    - All of them do the job well enough, so we want the lowest cost over the first year, counting the set-up fee and twelve monthly payments.
    - Quality is much the same. Of those that we can use, take the cheapest for year one (set-up plus 12 months).
    - We decide on total first-year cost, which is the one-off fee and a year of monthly charges.
  asks: ["Which {thing} should we choose?", "Which one do we go with?", "Which {thing} do you recommend?"]
  more: ["What will it cost in the first year?", "Is there anything that we should worry about?", "What should we do next?"]
  headers: [[name, setup_fee, monthly_fee, remarks], [candidate, one_off, per_month, notes], [offer, upfront_cost, monthly_charge, comment]]
  files: [quotes, offers, shortlist, tender-summary]
  quotes:
    - "{Name} asks {fee} to set up and {cost} a month. It {trait}."
    - "{Name} {trait}. Its quote is {cost} a month, after a one-off fee of {fee}."

attached: ["The other files are our notes and rules.", "Please read the other attachments too.", "Whatever else we have on this is attached."]
question_leads: ["", "Questions:\n\n", "## Questions\n\n"]
note_titles: ["Note of {date}", "Meeting notes, {date}", "Email from finance, {date}"]
note_files: ["note-{date}.md", "{date}_minutes.md", "mail_{date}.txt"]
corrections:
  - The monthly figure that we had for {name} was wrong. It is {cost} a month, not {old}.
  - "A correction on {name}: the earlier figure came from an old price list. The right one is {cost} a month."
  - We have now had the final price for {name}, which replaces the earlier one. It will be {cost} a month.
small_talk: [The next review is in a fortnight., Nothing else has changed., Thanks to everyone who chased this.]
currencies: [$, £, €]
yes_and_no: [["1", "0"], ["yes", "no"], ["true", "false"], [Y, N]]
