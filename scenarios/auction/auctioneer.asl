// An open auction. Whoever is outbid is asked again, and the last bidder left wins.

lot(lamp).
bidder(dealer).
bidder(guest).
highest_bid(nobody, 0).

!publish.
+!publish <- .set_public(sell, 0, "Sell the lot to the highest bidder.").

+!sell <- for (bidder(Who)) { +awaited(Who); }; for (bidder(Who)) { !invite(Who); }.

+!invite(Who) : lot(Lot) & highest_bid(_, Price) <-
    .send(Who, tell, lot(Lot));
    .send(Who, achieve, bid_above(Price)).

@raise[atomic]
+bid(Amount)[source(Who)] : awaited(Who) & highest_bid(Leader, Price) & Amount > Price <-
    -awaited(Who);
    -+highest_bid(Who, Amount);
    .print("The highest bid is now ", Amount, ".");
    if (bidder(Leader)) { +awaited(Leader); !invite(Leader); };
    !close.
@too_low[atomic]
+bid(Amount)[source(Who)] : awaited(Who) <- -bid(Amount)[source(Who)]; !invite(Who).

// Only a pass leaves the auction. Plain words may be meant as a bid, so the bidder is asked again.
+pass[source(Who)] : awaited(Who) <- -awaited(Who); !close.
+reply(Words)[source(Who)] : awaited(Who) <- -reply(Words)[source(Who)]; !invite(Who).
+~bid(Amount)[source(Who)] : awaited(Who) <- -~bid(Amount)[source(Who)]; !invite(Who).

+!close : awaited(_).
+!close : highest_bid(nobody, _) <- -+choice(unsold); .print("Nobody has bid.").
+!close : highest_bid(Who, Price) & lot(Lot) <-
    +winner(Who, Price);
    -+choice(sold);
    .print("The ", Lot, " is sold to ", Who, " for ", Price, ".").
