% What follows from the compiled statements, under an open world.
%
% A literal is lit(Predicate, Arguments, Value). Its value is "yes", "no" or a
% (Unit, Rank) pair. The compiler writes:
%   step(Statement, Literal, Premises)  the statement gives the literal from these premises
%   match(Side, Binding, Premises)      these premises prove ("for") or refute ("against") the query

holds(Literal) :- step(_, Literal, _).

% Both sides of a contradiction are kept, so that it spoils no other answer.
clash(lit(P, A, "yes"), lit(P, A, "no")) :- holds(lit(P, A, "yes")), holds(lit(P, A, "no")).
clash(lit(P, A, (U, R)), lit(P, A, (U, S))) :- holds(lit(P, A, (U, R))), holds(lit(P, A, (U, S))), R < S.

#defined step/3.
#defined match/3.
#show step/3.
#show match/3.
#show clash/2.
