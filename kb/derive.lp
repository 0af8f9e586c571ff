% The worlds that the compiled statements allow.
%
% A literal is (Atom, "yes") or (Atom, "no"). An atom is one of
%   is(Predicate, Arguments)
%   cmp(Measure, Arguments, Unit, "eq" or "ge", Rank)  stated numbers have odd ranks
%   raw(Atom)                                          from a .lp file
%   broken(Claim, Premises)                            a constraint that does not hold
% The compiler writes:
%   _step(Claim, Literal, Premises, Absent)  the claim gives the literal. Claim -1 is arithmetic
%   _back(Claim, Literal, Premises)          the claim leaves no other way; for proofs only
%   _open(Atom)                              it is true or false, known or not
%   _compared(Measure, Unit, Op, Rank)       a comparison that some statement makes
%   _match(Side, Binding, Premises)          these prove ("for") or refute ("against") the query

_holds(Literal) :- _step(_, Literal, _, _).
1 { _holds((Atom, "yes")); _holds((Atom, "no")) } :- _open(Atom).

% Only the worlds with the fewest contradictions count. So one that no choice avoids stays where
% it is, with both its sides, and spoils no other answer.
_clash(Atom) :- _holds((Atom, "yes")), _holds((Atom, "no")).
_clash(broken(C, P)) :- _holds((broken(C, P), "yes")).
#minimize { 1, Atom : _clash(Atom) }.

_answer(Side, Binding) :- _match(Side, Binding, _).

% Arithmetic on ranks.
_test(P, A, U, Op, R, S) :- _holds((cmp(P, A, U, Op, R), S)).
_gives((cmp(P, A, U, Op, R), S), (cmp(P, A, U, "eq", V), "yes")) :-
    _test(P, A, U, "eq", V, "yes"), _compared(P, U, Op, R), _outcome(Op, V, R, S), (Op, R) != ("eq", V).
_outcome("ge", V, R, "yes") :- _test(P, _, U, "eq", V, "yes"), _compared(P, U, "ge", R), V >= R.
_outcome("ge", V, R, "no") :- _test(P, _, U, "eq", V, "yes"), _compared(P, U, "ge", R), V < R.
_outcome("eq", V, R, "no") :- _test(P, _, U, "eq", V, "yes"), _compared(P, U, "eq", R), V != R.
_gives((cmp(P, A, U, "eq", R), "no"), (cmp(P, A, U, "eq", V), "yes")) :-
    _test(P, A, U, "eq", V, "yes"), _test(P, A, U, "eq", R, "yes"), V != R.
_gives((cmp(P, A, U, "ge", R), "yes"), (cmp(P, A, U, "ge", V), "yes")) :-
    _test(P, A, U, "ge", V, "yes"), _compared(P, U, "ge", R), R < V.
_gives((cmp(P, A, U, "eq", R), "no"), (cmp(P, A, U, "ge", V), "yes")) :-
    _test(P, A, U, "ge", V, "yes"), _compared(P, U, "eq", R), R < V.
_gives((cmp(P, A, U, Op, R), "no"), (cmp(P, A, U, "ge", V), "no")) :-
    _test(P, A, U, "ge", V, "no"), _compared(P, U, Op, R), R >= V, (Op, R) != ("ge", V).
_step(-1, Literal, (Premise,), ()) :- _gives(Literal, Premise).
_step(-1, (cmp(P, A, U, "eq", R), "yes"),
      ((cmp(P, A, U, "ge", R), "yes"), (cmp(P, A, U, "ge", R + 1), "no")), ()) :-
    _test(P, A, U, "ge", R, "yes"), _test(P, A, U, "ge", R + 1, "no"), R \ 2 = 1.

#defined _open/1. #defined _compared/4. #defined _match/3. #defined _back/3. #defined _also/3.
#show _step/4. #show _back/3. #show _also/3. #show _match/3. #show _answer/2. #show _clash/1.
