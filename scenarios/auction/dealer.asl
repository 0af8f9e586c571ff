// Bids 10 more than the highest bid, up to a limit.

limit(60).

+!bid_above(Price)[source(Seller)] : limit(Most) & Price + 10 <= Most <-
    .send(Seller, tell, bid(Price + 10)).
+!bid_above(Price)[source(Seller)] <- .send(Seller, tell, pass).
