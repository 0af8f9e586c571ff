"""The words from which the stand-in makes its sentences."""

NOUNS = """
account advert agency agenda alarm archive audit award badge banner basket battery bid bill bonus
booking border bottle brand brochure budget bundle cabin cable cafe camera campaign canteen card
cargo cart catalogue cellar channel chart checkout claim clinic club coupon course crate credit
dashboard deadline deal debt demo deposit depot design desk diary discount dock draft engine event
export fair farm fee ferry festival filter fleet forecast forum freight fridge fuel fund garage
garden gift grant harbour helmet hotel hotline import invoice journal kiosk kitchen label ladder
launch lease ledger lesson letter library licence loan lobby locker logo lorry manual map margin
market menu merger meter mill motor network office outlet oven pallet parcel patent payroll pension
permit photo pilot plan platform podcast policy portal poster price printer profile pump quota
radio rebate receipt recipe refund rent repair report reserve review reward roof rota route salary
sample scanner school screen sensor server shelf shift shop slogan stall stock store studio survey
tariff tax tender tent ticket timber tool tour tractor trailer trial truck uniform van video visa
voucher wage wallet warranty website wheel window workshop yard
""".split()

PEOPLE = """
agents analysts artists auditors bakers bankers brokers builders buyers chefs clerks clients coaches
couriers dealers dentists donors drivers editors farmers florists growers guards guests hosts
insurers interns investors joiners landlords lawyers lenders managers miners nurses owners packers
painters parents partners planners plumbers porters readers renters riders rivals sailors sellers
shoppers students suppliers tailors teachers tenants testers tourists traders vendors waiters
""".split()

VERBS = """
accept adapt adjust approve assess avoid back block borrow buy cancel change check choose clean
close compare copy cover defend delay discuss drop expand explain extend favour fix follow fund
guard handle hide hire inspect insure join keep lend list merge move need offer open order pause
praise prefer prepare protect publish question rank rebuild renew rent replace request restore
revise save sell send share ship sign simplify split sponsor study support swap track trust update
use value watch welcome
""".split()

QUALITIES = """
active basic bright broken bulky busy calm cheap clean clear cold common complex costly crowded
damp dated dull early empty fair famous faulty firm fragile free fresh full heavy hidden idle large
late lean light local loud messy modern modest narrow neat new noisy odd old plain popular private
public quick quiet rare ready remote rigid risky rough rural safe secure simple slow small smart
solid spare stable steady strict strong tidy urban urgent useful vague warm weak wide
""".split()

PLACES = """
Accra Athens Austin Basel Bergen Berlin Bilbao Bogota Boston Bremen Bristol Cairo Cardiff Chicago
Dakar Delhi Denver Dublin Geneva Genoa Ghent Glasgow Hanoi Havana Helsinki Jakarta Kyoto Lille Lima
Lisbon London Lyon Madrid Malmo Manila Milan Mumbai Munich Nairobi Osaka Oslo Ottawa Perth Porto
Prague Quito Riga Rome Seoul Seville Sydney Tallinn Tokyo Toronto Turin Vienna Warsaw Zagreb Zurich
""".split()

MODALS = "can could may might should will would often rarely still now also".split()
LINKS = "and but so while as because although since before after".split()
PREPOSITIONS = "for with in at on near from behind beside without".split()
